"""`cohortlens.validate`: a study from keyword arguments."""

import os
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..data.reading import cohort_from_frame
from ..models.model import Model
from .report.report import Report
from .sources.models import open_choice
from .sources.references import with_absolute_paths
from .study.models import ModelChoice
from .study.study import make_study
from .workflow import run_study


def validate(
    cohort: pd.DataFrame | str | os.PathLike[str],
    *,
    models: Sequence[Model | str | os.PathLike[str]] = (),
    risks: Sequence[str] = (),
    scores: Sequence[str] = (),
    **settings: Any,
) -> Report:
    """Validate models, risk columns and score columns; the first of them, in that order, is under review.

    Other keywords are the settings of a study file, such as `event`, `time`, `time_unit`, `horizons`, `subgroups`
    and `thresholds`. Raises `InputError` for input that cannot be used.
    """
    choices = [ModelChoice.parse("model", m.name if isinstance(m, Model) else os.fspath(m)) for m in models]
    choices += [ModelChoice.parse("risk", column) for column in risks]
    choices += [ModelChoice.parse("score", column) for column in scores]
    if isinstance(settings.get("event_value"), bool):
        settings["event_value"] = str(settings["event_value"])
    source = "cohort" if isinstance(cohort, pd.DataFrame) else os.fspath(cohort)
    study = with_absolute_paths(make_study({**settings, "cohort": source, "models": choices}))
    given = [*models, *risks, *scores]
    opened = [m if isinstance(m, Model) else open_choice(choice) for m, choice in zip(given, study.models, strict=True)]
    return run_study(study, cohort_from_frame(cohort) if isinstance(cohort, pd.DataFrame) else None, opened)
