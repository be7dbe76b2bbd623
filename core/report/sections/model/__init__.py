"""What the model relies on, and how it could be mended."""
