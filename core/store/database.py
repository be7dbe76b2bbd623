"""The store's folder, and transactions on its catalogue.

DuckDB lets one process at a time open a file for writing, so each transaction opens and closes it under a lock.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import platformdirs
from filelock import FileLock

from ...data.cohort import DUCKDB_SETTINGS
from ...data.errors import InputError

SCHEMA_VERSION = 1
_SCHEMA = """
CREATE TABLE schema_version (version INTEGER NOT NULL);
CREATE TABLE cohorts (digest TEXT PRIMARY KEY, name TEXT NOT NULL, row_count BIGINT NOT NULL, added TIMESTAMP NOT NULL);
CREATE TABLE models (digest TEXT PRIMARY KEY, name TEXT NOT NULL, file TEXT NOT NULL, added TIMESTAMP NOT NULL);
CREATE TABLE runs (
    id TEXT PRIMARY KEY, title TEXT NOT NULL, cohort TEXT NOT NULL, cohort_name TEXT NOT NULL,
    study TEXT NOT NULL, results TEXT NOT NULL, finished TIMESTAMP NOT NULL
);
"""


def home() -> Path:
    """Where the store lies, whether or not it exists yet."""
    return Path(
        os.environ.get("COHORTLENS_HOME") or platformdirs.user_data_dir("cohortlens", appauthor=False)
    ).resolve()


def folder(name: str) -> Path:
    """A folder of the store, created if need be."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    home().chmod(0o700)
    (home() / name).mkdir(mode=0o700, exist_ok=True)
    return home() / name


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path to write a file or folder to, which becomes the target only if the block succeeds."""
    with tempfile.TemporaryDirectory(dir=folder("scratch")) as scratch:
        path = Path(scratch, target.name)
        yield path
        path.replace(target)


@contextmanager
def transaction() -> Iterator[duckdb.DuckDBPyConnection]:
    """Commits if the block succeeds. Keep it short: every other user of the store waits."""
    settings = DUCKDB_SETTINGS | {
        "storage_compatibility_version": "v1.2.0",
        "temp_directory": str(folder("scratch") / "duckdb"),
    }
    with FileLock(home() / "store.lock"), duckdb.connect(home() / "store.duckdb", config=settings) as connection:
        connection.begin()
        _ensure_schema(connection)
        yield connection
        connection.commit()


def _ensure_schema(connection: duckdb.DuckDBPyConnection) -> None:
    if not connection.execute("SELECT 1 FROM duckdb_tables() WHERE table_name = 'schema_version'").fetchall():
        connection.execute(_SCHEMA)
        connection.execute("INSERT INTO schema_version VALUES (?)", [SCHEMA_VERSION])
    if connection.execute("SELECT version FROM schema_version").fetchall()[0][0] > SCHEMA_VERSION:
        raise InputError(f"The store in '{home()}' was written by a newer CohortLens. Upgrade to open it.")


def query(sql: str, *parameters: object) -> list[tuple]:
    """Read from the catalogue without creating a store that does not exist."""
    if not (home() / "store.duckdb").exists():
        return []
    with transaction() as connection:
        return connection.execute(sql, parameters).fetchall()
