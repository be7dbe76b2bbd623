"""What a development learns from and is judged on: its tables, its candidate predictors and their checks."""
