"""Follows a recipe on the training rows, and records what came of it."""
