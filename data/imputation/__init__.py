"""Fills in missing predictors: chained equations, missForest-style forests, or the median and mode."""
