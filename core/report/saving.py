"""Writes a report's files into a folder."""

import hashlib
import tempfile
from pathlib import Path

_LISTING = ".written"


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write them all aside and then move them in, so that a full disk leaves no part of a report.

    What an earlier report left there is removed, lest it be taken for this one's: its tables and figures, and, when a
    new model replaces it, all that came with the old one. A file that the user has changed or added stays.
    """
    folder.mkdir(parents=True, exist_ok=True)
    stale = []
    if "report.pdf" in files:
        replaced = ("",) if any(name.startswith("model.") for name in files) else ("tables/", "figures/")
        earlier = _earlier_files(folder)
        stale = [name for name in earlier if name.startswith(replaced) and name not in files]
        listing = earlier | {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        files = files | {_LISTING: "".join(f"{digest} {name}\n" for name, digest in listing.items()).encode()}
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for place, content in enumerate(files.values()):
            Path(scratch, str(place)).write_bytes(content)
        for place, name in enumerate(files):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, str(place)).replace(folder / name)
    for name in stale:
        (folder / name).unlink()


def _earlier_files(folder: Path) -> dict[str, str]:
    """The hash of each file that we wrote into the folder and that is still as we wrote it."""
    listing = folder / _LISTING
    lines = listing.read_text(encoding="utf-8", errors="replace").splitlines() if listing.is_file() else []
    return {
        name: digest
        for digest, _, name in (line.partition(" ") for line in lines)
        if (path := folder / name).is_file()
        and path.resolve().is_relative_to(folder.resolve())
        and hashlib.sha256(path.read_bytes()).hexdigest() == digest
    }
