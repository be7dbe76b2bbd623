"""The data-only pieces that a model is composed of. A module here lists its kinds in `PARTS`."""
