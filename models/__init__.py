"""What predicts: model kinds, import, library, explanation and training."""
