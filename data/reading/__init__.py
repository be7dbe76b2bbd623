"""Reads a file or a DataFrame into a typed cohort."""

from .files import SUFFIXES, cohort_from_frame, read_cohort

__all__ = ["SUFFIXES", "cohort_from_frame", "read_cohort"]
