"""Compares sets of patients, one characteristic at a time."""
