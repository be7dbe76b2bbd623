"""From a cohort and a recipe to a registered model and its development report."""
