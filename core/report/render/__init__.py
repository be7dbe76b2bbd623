"""Draws a report document on screen and in print."""
