"""Stored cohorts: one immutable Parquet file each, named by its content hash."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...data.cohort import Cohort
from ...data.errors import InputError
from .database import folder, home, query, staged, transaction


@dataclass(frozen=True)
class StoredCohort:
    digest: str
    name: str
    rows: int
    added: datetime


def _file(digest: str) -> Path:
    return home() / "cohorts" / f"{digest}.parquet"


def save_cohort(cohort: Cohort) -> str:
    """Keep the cohort, once however often it is given, and return the reference that a study uses for it."""
    if not _file(cohort.digest).exists():
        folder("cohorts")
        with staged(_file(cohort.digest)) as path:
            cohort.write(path)
    with transaction() as connection:
        row = [cohort.digest, cohort.name, cohort.rows, datetime.now()]
        connection.execute("INSERT OR IGNORE INTO cohorts VALUES (?, ?, ?, ?)", row)
    return f"store:{cohort.digest}"


def list_cohorts() -> list[StoredCohort]:
    return [
        StoredCohort(*row) for row in query("SELECT digest, name, row_count, added FROM cohorts ORDER BY added DESC")
    ]


def open_stored_cohort(digest: str) -> Cohort:
    if not (digest.isalnum() and _file(digest).is_file()):
        raise InputError("The study's cohort is not in this store. Give the cohort file as well as the study.")
    return Cohort.open(_file(digest))
