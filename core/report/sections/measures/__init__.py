"""How well the models do on the whole cohort."""
