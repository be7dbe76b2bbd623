"""What comes in: reading, typing, mapping, quality checks and example cohorts."""
