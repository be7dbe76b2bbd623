"""A report is a list of sections, built once from suppressed results and drawn by every renderer."""
