"""A finished dynamic risk study, which is stored and saved as any other report is."""

from functools import cached_property

from ...data.specifications import to_yaml
from ..jobs.progress import Progress, unwatched
from ..report.document import Document
from ..report.report import Report
from .analysis import analyse_tracking
from .document import dynamic_document
from .tracking import Tracking


class DynamicReport(Report):
    """`tracking.frame()` gives each patient's predictions, which `save` does not write."""

    def __init__(self, tracking: Tracking, progress: Progress = unwatched) -> None:
        super().__init__(analyse_tracking(tracking, progress), tracking.cohort)
        self.tracking = tracking

    @cached_property
    def document(self) -> Document:
        return dynamic_document(self.results)

    @cached_property
    def files(self) -> dict[str, bytes]:
        from ..report.render.files import render_files

        texts = {"results.json": self.results.to_json(), "study.yaml": to_yaml(self.results.study)}
        return render_files(self.document) | {name: text.encode() for name, text in texts.items()}
