"""`cohortlens.validate` and `cohortlens.export_model`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.reading import cohort_from_frame
from ..models.importing.fitted import as_model
from ..models.loading import in_format_of
from ..models.model import Model
from .report.report import Report
from .sources.models import open_choice
from .sources.references import with_absolute_paths
from .study.models import ModelChoice, declared
from .study.study import make_study
from .workflow import run_study


def validate(
    cohort: pd.DataFrame | str | os.PathLike[str],
    *,
    models: Sequence[Any] = (),
    risks: Sequence[str] = (),
    scores: Sequence[str] = (),
    percent: Sequence[str] = (),
    percentile: Sequence[str] = (),
    lower_is_worse: Sequence[str] = (),
    **settings: Any,
) -> Report:
    """Validate models, risk columns and score columns; the first of them, in that order, is under review.

    A model is a file, a library name, a `Model` or a fitted estimator; a fitted survival model also needs
    `model_time_unit`. `percent`, `percentile` and `lower_is_worse` name the columns that are so.
    Other keywords are the settings of a study file, such as `event`, `time`, `time_unit`, `horizons`, `subgroups`
    and `thresholds`. Raises `InputError` for input that cannot be used.
    """
    models = [m if isinstance(m, str | os.PathLike) else as_model(m) for m in models]
    choices = [ModelChoice.parse("model", m.name if isinstance(m, Model) else os.fspath(m)) for m in models]
    choices += [ModelChoice.parse("risk", column) for column in risks]
    choices += [ModelChoice.parse("score", column) for column in scores]
    choices = declared(choices, [*percent], [*percentile], [*lower_is_worse])
    if isinstance(settings.get("event_value"), bool):
        settings["event_value"] = str(settings["event_value"])
    source = "cohort" if isinstance(cohort, pd.DataFrame) else os.fspath(cohort)
    study = with_absolute_paths(make_study({**settings, "cohort": source, "models": choices}))
    given = [*models, *risks, *scores]
    opened = [m if isinstance(m, Model) else open_choice(choice) for m, choice in zip(given, study.models, strict=True)]
    return run_study(study, cohort_from_frame(cohort) if isinstance(cohort, pd.DataFrame) else None, opened)


def export_model(fitted: Any, path: str | os.PathLike[str], X: Any = None, **description: Any) -> Path:
    """Save a fitted estimator or a `Model` as a model file, and give its path. Keywords are those of `as_model`.

    A path without an ending gets that of the format: .yaml for a formula, .clmodel for anything more.
    """
    path = Path(path)
    model = as_model(fitted, X, **({} if isinstance(fitted, Model) else {"name": path.stem[:100]}) | description)
    model, path = in_format_of(model, path)
    model.write(path)
    return path
