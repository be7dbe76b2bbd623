"""Opens the cohort and the models that a study refers to."""
