"""Chooses the reader for a file, by what it starts with or else by its name."""

import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import pandas as pd

from ..cohort import Cohort
from ..errors import InputError
from .assembly import cohort_from_series, cohort_from_text
from .delimited import text_table
from .limits import require_bytes, unpack_gzip
from .options import Reading
from .packages import READERS, read_parquet, read_statistical
from .workbooks import workbook_table

Scratch = Callable[[], AbstractContextManager[Path]]

SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".xlsx", ".xlsm", ".xls", ".parquet", *READERS, ".gz")
_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_cohort(
    path: Path, name: str | None = None, reading: Reading | None = None, scratch: Scratch | None = None
) -> Cohort:
    """`name` is what to call the file in messages and reports. A gzip is unpacked into a folder from `scratch`, or else
    beside itself: never into the system's temporary folder, where a kill would leave patient rows unseen."""
    name, reading = name or path.name, reading or Reading()
    if not path.is_file():
        raise InputError(f"The cohort file '{path}' does not exist. Check its name and folder.")
    require_bytes(name, path.stat().st_size, path.stat().st_size)
    if not _start(path).startswith(_GZIP):
        return _read(path, name, reading)
    with scratch() if scratch else tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as folder:
        unpack_gzip(path, name, Path(folder, "cohort"))
        return _read(Path(folder, "cohort"), name, reading)


def cohort_from_frame(frame: pd.DataFrame, name: str = "cohort", reading: Reading | None = None) -> Cohort:
    """Type a DataFrame's columns as a file's would be."""
    headers = list(map(str, frame.columns))
    return cohort_from_series(name, headers, len(frame), lambda place: frame.iloc[:, place], reading or Reading())


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _read(path: Path, name: str, reading: Reading) -> Cohort:
    start, suffix = _start(path), Path(name.lower().removesuffix(".gz")).suffix
    if not start:
        raise InputError(f"'{name}' is empty. Export it again, with a header row and one row per patient.")
    if suffix == ".parquet" or (start == _PARQUET and suffix not in SUFFIXES):
        return read_parquet(path, name, reading)
    if suffix in READERS:
        return read_statistical(path, name, suffix, reading)
    return cohort_from_text((workbook_table if start in _WORKBOOKS else text_table)(path, name, reading), reading)
