"""Learning models: splits, selectors, learners and tuning. Arrays in, fitted models out."""
