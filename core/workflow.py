"""The one path from a study to a report, for the app, the command line and the Python API."""

from collections.abc import Sequence

from ..data.cohort import Cohort
from ..models.model import Model
from .analyses.analysis import analyse
from .intake.preparation import prepare
from .jobs.progress import Progress, unwatched
from .report.report import Report
from .run import Run
from .study.study import Study


def run_study(
    study: Study, cohort: Cohort | None = None, models: Sequence[Model] | None = None, progress: Progress = unwatched
) -> Report:
    """Check and analyse. Nothing is rendered or stored. A cohort or models in memory stand in for the study's."""
    progress(0.02, "Reading and checking the cohort")
    if study.measured_at:
        from .dynamic.report import DynamicReport
        from .dynamic.tracking import track

        return DynamicReport(track(study, cohort, models), progress)
    run = Run(prepare(study, cohort, models))
    return Report(analyse(run, progress), run.preparation.supplied)
