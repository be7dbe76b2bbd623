"""Pages that plan a study or pool several."""
