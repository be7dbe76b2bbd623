"""A finished validation. Nothing is rendered or written until it is asked for."""

import os
from functools import cached_property
from pathlib import Path

import pandas as pd

from ...data.cohort import Cohort
from ...data.specifications import to_yaml
from ..intake.checking import findings_table
from ..results import Results
from .building import build_document
from .document import Document
from .saving import write_files


class Report:
    def __init__(self, results: Results, cohort: Cohort) -> None:
        self.results = results
        self.cohort = cohort

    @property
    def filed(self) -> Results:
        """The results as results.json holds them."""
        return self.results

    @property
    def values(self) -> pd.DataFrame:
        """The rows of `values` in results.json."""
        return pd.DataFrame(self.filed.value_rows())

    @property
    def findings(self) -> pd.DataFrame:
        """What the data checks found."""
        return findings_table(self.results.findings)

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

        filed = self.filed
        rows = filed.value_rows()
        return {
            **render_files(self.document),
            "model-facts.pdf": render_pdf(model_facts(self.results, self.document)),
            "tables/values.csv": render_csv([rows[0].keys(), *(row.values() for row in rows)]),
            "results.json": filed.to_json().encode(),
            "study.yaml": to_yaml(self.results.study).encode(),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the report's files into the folder."""
        write_files(Path(folder), self.files)
