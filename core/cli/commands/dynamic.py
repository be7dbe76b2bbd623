"""`cohortlens dynamic`."""

from pathlib import Path
from typing import Annotated

import typer

from ....data.errors import InputError
from ..options import evaluation, explanation, models, outcome, reading
from ..output import OutFolder, require_writable, run_and_save
from ..settings import Settings, option, with_options
from .validate import CohortFile, StudyFile, merged_settings


def _landmarks(
    measured_at: Annotated[str | None, option("--measured-at", "COL", "When each row was measured.")] = None,
    start: Annotated[str | None, option("--start", "COL", "With dates: the date that time runs from.")] = None,
    landmark_step: Annotated[str | None, option("--every", "STEP", "Time between landmarks, like 1d.")] = None,
    landmarks: Annotated[list[str] | None, option("--landmark", "T", "A landmark, instead of --every.")] = None,
    censored_value: Annotated[str | None, option("--censored-value", "V", "The code of those still at risk.")] = None,
) -> Settings:
    return dict(locals())


@with_options(outcome.options, models.options, _landmarks, evaluation.options, explanation.options, reading.options)
def dynamic(
    settings: Settings,
    out: OutFolder,
    cohort: CohortFile = None,
    study: StudyFile = None,
    risks: Annotated[Path | None, option("--predictions", "FILE.csv", "Also write each patient's predictions.")] = None,
) -> None:
    """Follow patients through a long table of measurements or scores. Each --horizon is a window from a landmark."""
    from ...dynamic.report import DynamicReport
    from ...prediction.files import write_patient_file
    from ...store.audit import record_patient_export

    merged = merged_settings(settings, cohort, study)
    if not merged.get("measured_at"):
        raise InputError("Name the column that says when each row was measured, with --measured-at.")
    if "thresholds" in settings and _judges_a_score(merged):
        merged["alert_thresholds"] = merged.pop("thresholds")
    if risks:
        if risks.suffix.lower() != ".csv" or risks.exists():
            raise InputError(f"--predictions '{risks}' must name a new file that ends in .csv. Choose another name.")
        require_writable(risks.parent)
    report = run_and_save(merged, out)
    if risks and isinstance(report, DynamicReport):
        write_patient_file(risks, record_patient_export(risks.name, report.tracking.csv()))


def _judges_a_score(settings: Settings) -> bool:
    from ....data.specifications import specify
    from ...sources.models import open_choice
    from ...study.models import ModelChoice

    choices = [specify(ModelChoice, choice, "The study cannot be run") for choice in settings["models"][:1]]
    return any(not open_choice(choice).gives_risk for choice in choices)


def register(app: typer.Typer) -> None:
    app.command()(dynamic)
