"""A wide table of patients from a table of coded events."""
