"""`cohortlens.explain`, which the command of that name also runs."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...data.cohort import Cohort
from ...data.columns import match_names
from ...data.durations import Duration
from ...data.errors import InputError, nearest
from ...models.model import Model
from ...validation.resampling import DEFAULT_SEED
from ..prediction.given import GivenCohort, given_inputs, given_model
from ..privacy import Privacy
from ..sources.models import with_time_unit
from ..study.keywords import as_list
from .report import ExplanationReport
from .sample import explain_sample
from .summary import summarise


def explain(
    cohort: GivenCohort,
    model: Any,
    *,
    horizon: str | float | None = None,
    subgroups: Sequence[str] = (),
    model_time_unit: str | None = None,
    seed: int = DEFAULT_SEED,
    min_cell: int = 5,
    **settings: Any,
) -> ExplanationReport:
    """Which inputs drive a model's predictions for a cohort, and when. No outcome is needed.

    The model is a file, a library name, a `Model` or a fitted estimator. The horizon defaults to its last time.
    Other keywords are a study's settings for reading and mapping. Raises `InputError` for input that cannot be used.
    """
    opened, own_horizon = given_model(model)
    opened = with_time_unit(opened, model_time_unit)
    horizons = _horizons(opened, own_horizon if horizon is None else str(horizon))
    inputs = given_inputs(cohort, opened, settings)
    rows = inputs.accepted()
    groupings = _groupings(rows, as_list(subgroups))
    summary = summarise(explain_sample(opened, opened.read_inputs(rows), horizons, seed), groupings, Privacy(min_cell))
    if summary is None:
        raise InputError(f"Fewer than {min_cell} rows have a prediction, too few for a report. Give more rows.")
    return ExplanationReport(summary, opened, rows, tuple(map(str, inputs.published_doubts)))


def _horizons(model: Model, horizon: str | None) -> list[Duration]:
    """A bare number is in the model's unit."""
    if horizon and not model.times:
        raise InputError(f"'{model.name}' gives one prediction, which names no time. Leave --horizon out.")
    return [Duration.parse(horizon, model.times[0].unit)] if horizon else []


def _groupings(cohort: Cohort, subgroups: Sequence[str]) -> dict[str, pd.Series]:
    columns = match_names(subgroups, cohort.kinds)
    if absent := [name for name in subgroups if name not in columns]:
        raise InputError(f"The cohort has no column '{absent[0]}'. {nearest(absent[0], cohort.kinds)}")
    return {name.replace("_", " "): cohort.column(columns[name]) for name in subgroups}
