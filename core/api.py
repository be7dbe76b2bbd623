"""`cohortlens.validate`, `cohortlens.check` and `cohortlens.export_model`."""

import os
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.reading import cohort_from_frame
from ..data.specifications import specify
from ..models.importing.fitted import as_model
from ..models.loading import in_format_of
from ..models.model import Model
from .governance.policies import policy_settings
from .intake.checking import check_study, findings_table
from .prediction.given import GivenCohort
from .report.report import Report
from .sources.models import open_choice
from .sources.references import with_absolute_paths
from .study.keywords import as_list, as_settings
from .study.models import ModelChoice, declared
from .study.study import make_study
from .workflow import run_study


def validate(cohort: GivenCohort, **settings: Any) -> Report:
    """Validate `models`, `risks` (columns) and `scores` (columns); the first of them, in that order, is under review.

    A model is a file, a library name, a `Model`, an entry of a study's `models`, or a fitted estimator; a fitted
    survival model also needs `model_time_unit`.
    `percent`, `percentile` and `lower_is_worse` name the columns that are so.
    Other keywords are the settings of a study file, such as `event`, `time`, `time_unit`, `horizons`, `subgroups`
    and `thresholds`. Raises `InputError` for input that cannot be used.
    """
    settings, models = _settings_and_models(cohort, **settings)
    study = with_absolute_paths(make_study(settings))
    frame = cohort_from_frame(cohort, reading=study) if isinstance(cohort, pd.DataFrame) else None
    return run_study(study, frame, models)


def check(cohort: GivenCohort, **settings: Any) -> pd.DataFrame:
    """What the data checks find, with or without a model. Keywords are those of `validate`.

    A finding whose `severity` is "stop" would make `validate` refuse the study.
    """
    settings, models = _settings_and_models(cohort, **settings)
    return findings_table(check_study(settings, cohort if isinstance(cohort, pd.DataFrame) else None, models).findings)


def _settings_and_models(
    cohort: GivenCohort,
    *,
    models: Sequence[Any] = (),
    risks: Sequence[str] = (),
    scores: Sequence[str] = (),
    percent: Sequence[str] = (),
    percentile: Sequence[str] = (),
    lower_is_worse: Sequence[str] = (),
    **keywords: Any,
) -> tuple[dict[str, Any], list[Model]]:
    given = [m if isinstance(m, str | os.PathLike | dict) else as_model(m) for m in as_list(models)]
    choices = [_choice(model) for model in given]
    choices += [ModelChoice.parse("risk", column) for column in as_list(risks)]
    choices += [ModelChoice.parse("score", column) for column in as_list(scores)]
    choices = declared(choices, as_list(percent), as_list(percentile), as_list(lower_is_worse))
    settings = as_settings(keywords)
    if settings.get("policy") and not settings.get("criteria"):
        settings |= policy_settings(settings["policy"])
    source = "cohort" if isinstance(cohort, pd.DataFrame) else os.fspath(cohort)
    opened = [m if isinstance(m, Model) else open_choice(choice) for choice, m in zip_longest(choices, given)]
    return {**settings, "cohort": source, "models": choices}, opened


def _choice(model: Model | str | os.PathLike[str] | dict[str, Any]) -> ModelChoice:
    if isinstance(model, dict):
        return specify(ModelChoice, model, "The study cannot be run")
    return ModelChoice.parse("model", model.name if isinstance(model, Model) else os.fspath(model))


def export_model(fitted: Any, path: str | os.PathLike[str], X: Any = None, **description: Any) -> Path:
    """Save a fitted estimator or a `Model` as a model file, and give its path. Keywords are those of `as_model`.

    A path without an ending gets that of the format: .yaml for a formula, .clmodel for anything more.
    """
    path = Path(path)
    model = as_model(fitted, X, **({} if isinstance(fitted, Model) else {"name": path.stem[:100]}) | description)
    model, path = in_format_of(model, path)
    model.write(path)
    return path
