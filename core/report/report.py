"""A finished validation. Nothing is rendered or written until it is asked for."""

import hashlib
import os
import tempfile
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import pandas as pd

from ...data.cohort import Cohort
from ...data.specifications import to_yaml
from ..results import Results
from .building import build_document
from .document import Document

_LISTING = ".written"


class Report:
    def __init__(self, results: Results, cohort: Cohort) -> None:
        self.results = results
        self.cohort = cohort

    @property
    def values(self) -> pd.DataFrame:
        """The rows of `values` in results.json."""
        return pd.DataFrame(self.results.value_rows())

    @property
    def findings(self) -> pd.DataFrame:
        """What the data checks found."""
        columns = pd.Index(["code", "severity", "column", "count", "message", "consequence", "fix"])
        return pd.DataFrame([asdict(finding) for finding in self.results.findings], columns=columns)

    @cached_property
    def document(self) -> Document:
        return build_document(self.results)

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The content of every file that `save` writes, by name."""
        from .model_facts import model_facts
        from .render.files import render_files
        from .render.pdf import render_pdf
        from .render.spreadsheet import render_csv

        rows = self.results.value_rows()
        return {
            **render_files(self.document),
            "model-facts.pdf": render_pdf(model_facts(self.results, self.document)),
            "tables/values.csv": render_csv([rows[0].keys(), *(row.values() for row in rows)]),
            "results.json": self.results.to_json().encode(),
            "study.yaml": to_yaml(self.results.study).encode(),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the report's files into the folder."""
        write_files(Path(folder), self.files)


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
