"""A finished validation. Nothing is rendered or written until it is asked for."""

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
        from .render.pdf import render_pdf

        return {
            "report.pdf": render_pdf(self.document),
            "results.json": self.results.to_json().encode(),
            "study.yaml": to_yaml(self.results.study).encode(),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the report's files into the folder."""
        write_files(Path(folder), self.files)


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write them all aside and then move them in, so that a full disk leaves no part of a report."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for place, content in enumerate(files.values()):
            Path(scratch, str(place)).write_bytes(content)
        for place, name in enumerate(files):
            (folder / name).parent.mkdir(exist_ok=True)
            Path(scratch, str(place)).replace(folder / name)
