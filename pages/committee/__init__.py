"""Pages on which a committee reviews, decides and monitors."""
