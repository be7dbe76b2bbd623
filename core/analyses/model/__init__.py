"""What the model is, what it relies on, and how it could be mended."""
