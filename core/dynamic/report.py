"""A finished dynamic risk study, which is stored and saved as any other report is."""

from functools import cached_property

import pandas as pd

from ...data.specifications import to_yaml
from ..jobs.progress import Progress, unwatched
from ..report.document import Document
from ..report.report import Report
from .analysis import analyse_tracking
from .document import dynamic_document
from .tracking import Tracking


class DynamicReport(Report):
    def __init__(self, tracking: Tracking, progress: Progress = unwatched) -> None:
        super().__init__(analyse_tracking(tracking, progress), tracking.cohort)
        self.tracking = tracking

    @property
    def predictions(self) -> pd.DataFrame:
        """A row for each patient and landmark. `save` does not write them."""
        return self.tracking.frame()

    @cached_property
    def document(self) -> Document:
        return dynamic_document(self.results)

    @cached_property
    def files(self) -> dict[str, bytes]:
        from ..report.render.files import render_files

        texts = {"results.json": self.results.to_json(), "study.yaml": to_yaml(self.results.study)}
        return render_files(self.document) | {name: text.encode() for name, text in texts.items()}
