"""The store's folder, and transactions on its catalogue.

DuckDB lets one process at a time open a file for writing, so each transaction opens and closes it under a lock.
A module in this folder adds tables by defining `TABLES`, from each name to its columns.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import duckdb
import platformdirs
from filelock import FileLock

from ...data.cohort import DUCKDB_SETTINGS
from ...data.discovery import discover
from ...data.errors import InputError

SCHEMA_VERSION = 1
CATALOGUE = "store.duckdb"
_SETTINGS = DUCKDB_SETTINGS | {"storage_compatibility_version": "v1.2.0", "temp_directory": "", "threads": 1}

_open: ContextVar[duckdb.DuckDBPyConnection | None] = ContextVar("open", default=None)
_elsewhere: ContextVar[Path | None] = ContextVar("elsewhere", default=None)


def home() -> Path:
    """Where the store lies, whether or not it exists yet."""
    usual = os.environ.get("COHORTLENS_HOME") or platformdirs.user_data_dir("cohortlens", appauthor=False)
    return _elsewhere.get() or Path(usual).resolve()


@contextmanager
def store_at(place: Path) -> Iterator[None]:
    """Work on another store, such as a backup that is being checked."""
    token = _elsewhere.set(place)
    try:
        yield
    finally:
        _elsewhere.reset(token)


def folder(name: str) -> Path:
    """A folder of the store, created if need be."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    home().chmod(0o700)
    (home() / name).mkdir(mode=0o700, exist_ok=True)
    return home() / name


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder in the store. Its name says whose it is, so that a killed process's can be cleared."""
    with tempfile.TemporaryDirectory(
        prefix=f"{os.getpid()}-", dir=folder("scratch"), ignore_cleanup_errors=True
    ) as place:
        yield Path(place)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path to write a file or folder to, which becomes the target only if the block succeeds."""
    with scratch() as place:
        yield place / target.name
        (place / target.name).replace(target)


def locked() -> FileLock:
    """Keeps every other thread and process out of the catalogue. The holder may take it again."""
    return FileLock(folder("") / "store.lock", is_singleton=True)


@contextmanager
def transaction() -> Iterator[duckdb.DuckDBPyConnection]:
    """Commits if the block succeeds. Keep it short: every other user of the store waits.

    A transaction or query inside another one joins it, so an action and its audit entry commit together.
    """
    if joined := _open.get():
        yield joined
        return
    with locked():
        if not (home() / CATALOGUE).exists():
            _create()
        elif (home() / f"{CATALOGUE}.wal").exists():
            refuse_newer_store()  # Opening it for writing would fold the log into the file.
        with _connection(home() / CATALOGUE) as connection:
            _check_version(connection)
            connection.begin()
            _add_tables(connection)
            yield connection
            connection.commit()


@contextmanager
def reading() -> Iterator[None]:
    """Lets several queries share one opening of the catalogue, and so see one state of it. Nothing can be written."""
    if _open.get() or not (home() / CATALOGUE).exists():
        yield
        return
    with locked(), _connection(home() / CATALOGUE, read_only=True) as connection:
        _check_version(connection)
        _add_tables(connection, "TEMPORARY")
        yield


def query(sql: str, *parameters: object) -> list[tuple]:
    """Read from the catalogue without changing it, or creating a store that does not exist."""
    with reading():
        connection = _open.get()
        return connection.execute(sql, parameters).fetchall() if connection else []


def refuse_newer_store() -> None:
    query("SELECT 1")


@contextmanager
def _connection(path: Path, read_only: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with duckdb.connect(path, read_only=read_only, config=_SETTINGS) as connection:
            token = _open.set(connection)
            try:
                yield connection
            finally:
                _open.reset(token)
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise InputError(
            f"The store in '{home()}' could not be used: {str(error).splitlines()[0].rstrip('.')}. Check the free "
            "disk space and that no other program has it open. If it is damaged, restore a backup."
        ) from None


def _create() -> None:
    """Built aside, because a process killed while writing the file's header would leave one that never opens."""
    with staged(home() / CATALOGUE) as path, _connection(path) as connection:
        connection.begin()
        connection.execute("CREATE TABLE schema_version AS SELECT ?::INTEGER AS version", [SCHEMA_VERSION])
        _add_tables(connection)
        connection.commit()
        connection.execute("CHECKPOINT")


def _check_version(connection: duckdb.DuckDBPyConnection) -> None:
    if (version := connection.execute("SELECT max(version) FROM schema_version").fetchall()[0][0]) > SCHEMA_VERSION:
        raise InputError(
            f"The store in '{home()}' was written by a newer CohortLens (schema {version}; this one reads "
            f"{SCHEMA_VERSION}). It was left untouched. Upgrade CohortLens to open it."
        )


@cache
def _tables() -> dict[str, str]:
    declared = discover(__name__.rpartition(".")[0], "TABLES")
    return {name: columns for tables in declared for name, columns in tables.items()}


def _add_tables(connection: duckdb.DuckDBPyConnection, kind: str = "") -> None:
    present = {name for (name,) in connection.execute("SELECT table_name FROM duckdb_tables()").fetchall()}
    for name in _tables().keys() - present:
        connection.execute(f"CREATE {kind} TABLE {name} ({_tables()[name]})")
