"""The steps that choose variables. A category is kept or dropped whole."""
