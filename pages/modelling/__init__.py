"""Pages that build or use a model."""
