"""Figures for documents, drawn with matplotlib."""
