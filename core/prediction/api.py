"""`cohortlens.predict`, which the command of that name also runs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ..sources.models import with_time_unit
from ..study.keywords import as_list, as_settings
from .cohorts import Predictions, predict_cohort
from .given import GivenCohort, given_inputs, given_model
from .horizons import asked_times


def predict(
    cohort: GivenCohort,
    model: Any,
    *,
    horizons: Sequence[str | float] | str | float = (),
    model_time_unit: str | None = None,
    **settings: Any,
) -> Predictions:
    """Predict for every row of a cohort, which needs no outcome. The result's `table` keeps a DataFrame's index.

    The model is a file, a library name, a `Model` or a fitted estimator. The first horizon gives the column `risk`.
    Other keywords are a study's settings for reading and mapping, such as `sheet`, `mapping` and `derived`.
    Raises `InputError` for input that cannot be used.
    """
    opened, own_horizon = given_model(model)
    opened = with_time_unit(opened, model_time_unit) if model_time_unit else opened
    asked = as_settings({"horizons": horizons})["horizons"] or as_list(own_horizon)
    times = asked_times(opened, [str(horizon) for horizon in asked])
    found = predict_cohort(given_inputs(cohort, opened, settings), opened, times)
    return replace(found, table=found.table.set_axis(cohort.index)) if isinstance(cohort, pd.DataFrame) else found
