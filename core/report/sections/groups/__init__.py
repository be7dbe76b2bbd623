"""How the model does in parts of the cohort, and in other cohorts."""
