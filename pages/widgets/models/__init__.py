"""Pieces that bring in, build or apply a model."""
