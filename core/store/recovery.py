"""Makes a file and its row in the catalogue appear together, and clears what a killed process left behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import psutil

from ...data.errors import InputError
from .database import folder, home, locked, query, transaction

_LISTED = {"runs": "SELECT 1 FROM runs WHERE id = ?", "cohorts": "SELECT 1 FROM cohorts WHERE digest = ?"}


@contextmanager
def changing(target: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A transaction that lists or unlists a run's folder or a cohort's file. Afterwards the target exists only if it
    is listed, even when the process dies: a marker tells the next one to look.

    A file without a marker is never cleared, so a damaged catalogue cannot cost a report.
    """
    with locked():
        marker = folder("pending") / f"{target.parent.name}-{target.name.partition('.')[0]}"
        marker.touch()
        try:
            with transaction() as connection:
                yield connection
        finally:
            with suppress(OSError, InputError):
                clear_leftovers()


def flush(path: Path) -> None:
    """Force a file, or a folder's files, onto the disk, so that a power cut cannot empty what is already listed."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("r+b") as opened:
            os.fsync(opened.fileno())


def clear_leftovers() -> None:
    with locked():
        for marker in folder("pending").iterdir():
            kind, _, key = marker.name.partition("-")
            if kind in _LISTED and key.isalnum() and not query(_LISTED[kind], key):
                for path in (home() / kind).glob(f"{key}*"):
                    remove(path)
            marker.unlink()
        for place in folder("scratch").iterdir():
            process = place.name.partition("-")[0]
            if process.isdigit() and not psutil.pid_exists(int(process)):
                remove(place)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
