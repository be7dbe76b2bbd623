"""From the columns of a file to the columns that a study needs."""
