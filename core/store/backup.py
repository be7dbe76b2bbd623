"""A whole store as one ZIP file, and back."""

import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from ...data.errors import InputError
from ..governance.verification import verify_store
from ..sharing.access import require
from . import audit
from .database import CATALOGUE, home, locked, query, scratch, store_at, transaction
from .recovery import clear_leftovers, flush, remove

_WORKING = {"scratch", "pending", "jobs", "drafts", "store.lock"}


def back_up(target: Path) -> None:
    """The file holds patient rows, and only its owner can read it. Others may keep reading and running meanwhile."""
    require("administrator", "back up the store")
    if not query("SELECT 1"):
        raise InputError(f"There is no store in '{home()}' to back up. Check COHORTLENS_HOME.")
    if target.exists() or target.resolve().is_relative_to(home()) or not target.resolve().parent.is_dir():
        raise InputError(f"Cannot back up to '{target}'. Name a new file in an existing folder outside the store.")
    unfinished = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        _pack(unfinished, target.name).replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def backup_content() -> bytes:
    require("administrator", "back up the store")
    with scratch() as place:
        return _pack(place / "backup", "download.zip").read_bytes()


def _pack(path: Path, name: str) -> Path:
    path.touch(mode=0o600)
    with zipfile.ZipFile(path, "w") as archive:
        with locked():
            clear_leftovers()
            audit.record("backup", name)
            kept = [top for top in home().iterdir() if top.name not in _WORKING]
            for catalogue in filter(Path.is_file, kept):
                archive.write(catalogue, catalogue.name, zipfile.ZIP_DEFLATED, 1)
            # These never change, so they can be copied without the lock.
            files = [file for top in kept for file in top.rglob("*") if file.is_file()]
        for file in files:
            archive.write(file, file.relative_to(home()))
    flush(path)
    return path


def restore(source: Path) -> list[str]:
    """Into an empty store only, so that nothing is overwritten. Returns what verifying the backup found wrong."""
    require("administrator", "restore a backup")
    _require_empty()
    home().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home() if home().is_dir() else home().parent) as aside:
        _unpack(source, Path(aside))
        with store_at(Path(aside)):
            problems = verify_store().problems
            with transaction():
                audit.record("restore", source.name, problems=len(problems))
        flush(Path(aside))
        with locked():
            _require_empty()
            # The catalogue goes last: until it is there, nothing is listed and the restore can be repeated.
            for top in sorted(Path(aside).iterdir(), key=lambda path: path.name == CATALOGUE):
                if top.is_dir() and top.name not in _WORKING:
                    shutil.copytree(top, home() / top.name, copy_function=shutil.move, dirs_exist_ok=True)
                    remove(top)
                elif top.name not in _WORKING:
                    top.replace(home() / top.name)
    return problems


def _require_empty() -> None:
    if (home() / CATALOGUE).exists():
        raise InputError(
            f"There is already a store in '{home()}', and restoring would overwrite it. Move that folder away, or "
            "set COHORTLENS_HOME to a new one."
        )


def _unpack(source: Path, place: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            archive.getinfo(CATALOGUE)
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(place).free:
                raise InputError(f"The disk has too little room for '{source.name}'. Free some space.")
            archive.extractall(place)
    except (zipfile.BadZipFile, zlib.error, KeyError):
        raise InputError(f"'{source.name}' is not a CohortLens backup, or is damaged. Use another copy.") from None
