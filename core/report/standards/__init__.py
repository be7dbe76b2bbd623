"""The appendices that reporting standards ask for. Their wording is ours, not the standards'."""
