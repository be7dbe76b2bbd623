"""Opens a study's cohort."""

from pathlib import Path

from ...data.cohort import Cohort
from ...data.examples import example_cohort
from ...data.reading import read_cohort
from ...data.reading.options import Reading
from ..store.cohorts import open_stored_cohort
from ..store.database import scratch
from .references import EXAMPLE, STORED


def open_cohort(source: str, reading: Reading | None = None) -> Cohort:
    """`reading` bears on a file. A stored cohort was typed when it was brought in."""
    if source.startswith(STORED):
        return open_stored_cohort(source.removeprefix(STORED))
    if source.startswith(EXAMPLE):
        return example_cohort(source.removeprefix(EXAMPLE))
    return read_cohort(Path(source), reading=reading, scratch=scratch)
