"""Explains the model under review: patient by patient for the screen, and in aggregate for reports."""
