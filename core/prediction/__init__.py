"""Using a model: for one patient, or for a cohort that needs no outcome."""
