"""A report that only explains a model on a cohort, and so needs no outcome."""

import json
import os
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import pandas as pd
from pydantic_core import to_jsonable_python

from ...data.cohort import Cohort
from ...models.model import Model
from ..report.document import Bullets, Document, Facts, Paragraph, Section
from ..report.letterhead import read_letterhead
from ..report.saving import write_files
from .blocks import dependence_blocks, group_blocks, headline, method_text, overall_blocks
from .summary import MOST_DEPENDENCES, ExplanationSummary


@dataclass(frozen=True)
class ExplanationReport:
    """It shows averages alone. Nothing is rendered or written until it is asked for."""

    summary: ExplanationSummary
    model: Model
    cohort: Cohort
    warnings: tuple[str, ...] = ()

    @property
    def importance(self) -> pd.DataFrame:
        """The mean size of each input's contribution: a row for each input, and a column for each time."""
        summary = self.summary
        columns = pd.Index([summary.scale] if summary.time_unit is None else summary.times, name=summary.time_unit)
        return pd.DataFrame(summary.importance, pd.Index(summary.variables, name="input"), columns)

    @cached_property
    def document(self) -> Document:
        summary, model, cohort = self.summary, self.model, self.cohort
        blocks = [
            Facts(items=[("Model", summary.model), ("Cohort", cohort.name), ("Rows explained", f"{summary.rows:,}")]),
            *([Bullets(items=[*self.warnings])] if self.warnings else []),
            *overall_blocks(summary),
            *dependence_blocks(summary, MOST_DEPENDENCES),
            *group_blocks(summary),
            Paragraph(text=f"{method_text(summary)} Rows without a prediction were left out.", style="method"),
            Paragraph(text=model.method.partition("\n")[0], style="method"),
            Facts(items=[("Data", cohort.digest[:16]), ("Model", model.digest[:16])]),
        ]
        return Document(
            title=f"What drives {summary.model} in {cohort.name}",
            letterhead=read_letterhead(),
            kind="Model explanation",
            date=date.today().isoformat(),
            summary=headline(summary),
            sections=[Section(id="explanations", title="Summary", blocks=blocks)],
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the report, its tables and figures, and explanations.json into the folder."""
        from ..report.render.files import render_files

        numbers = json.dumps({"format": 1, "explanations": to_jsonable_python(self.summary)}, ensure_ascii=False)
        write_files(Path(folder), render_files(self.document) | {"explanations.json": numbers.encode()})
