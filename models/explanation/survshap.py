"""`cohortlens.survshap`: SurvSHAP(t) for our models and for fitted scikit-survival estimators."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ...data.durations import Duration
from ...data.errors import InputError, quoted
from ...data.reading import cohort_from_frame
from ...validation.resampling import DEFAULT_SEED
from ..model import Model
from .explain import DEFAULT_BUDGET, Explanation, explain

DEFAULT_BACKGROUND_ROWS = 100
MOST_DEFAULT_TIMES = 50


def survshap(
    model: Any,
    X: Any,
    *,
    background: Any = None,
    times: Iterable[float | str | Duration] | float | str | None = None,
    budget: int = DEFAULT_BUDGET,
    seed: int = DEFAULT_SEED,
) -> Explanation:
    """Each variable's contribution to each row's chance of no event; `.values` is rows by variables by times.

    `model` is a CohortLens model or a fitted estimator. `X` and `background` are DataFrames, or arrays with a column
    for each input; variables come in the order of X's columns. The default background is 100 random rows of X. A time
    is like "5y", or a number on the model's own scale. `budget` and `seed` matter only where values are sampled.
    """
    if not isinstance(model, Model):
        from ..importing.fitted import as_model

        names = X.columns if isinstance(X, pd.DataFrame) else [f"x{at}" for at in range(np.shape(X)[-1])]
        model = as_model(model, input_names=[str(name) for name in names])
    if not model.gives_risk:
        raise InputError(f"'{model.name}' only ranks patients. SurvSHAP(t) needs a model with a survival curve.")
    inputs = _read(model, X, "X")
    if background is None:
        others = inputs.iloc[np.random.default_rng(seed).permutation(len(inputs))[:DEFAULT_BACKGROUND_ROWS]]
    else:
        others = _read(model, background, "background")
    found = explain(model, inputs, background=others, times=_times(model, times), budget=budget, seed=seed)
    named = [str(name).strip() for name in getattr(X, "columns", ()) if str(name).strip() in model.inputs]
    return found.as_survival().ordered(named or list(model.inputs))


def _read(model: Model, rows: Any, name: str) -> pd.DataFrame:
    frame = rows.to_frame().T.infer_objects() if isinstance(rows, pd.Series) else rows
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame(np.atleast_2d(rows))
        if frame.shape[1] != len(model.inputs):
            raise InputError(f"{name} has {frame.shape[1]} columns for {len(model.inputs)} inputs. Give one for each.")
        frame = frame.set_axis(list(model.inputs), axis=1)
    cohort = cohort_from_frame(frame, name)
    if absent := [column for column in model.inputs if column not in cohort.kinds]:
        raise InputError(f"{name} lacks the model's inputs {quoted(absent)}. Give a column for each.")
    inputs = model.read_inputs(cohort)
    if unread := [c for c in model.inputs if (inputs[c].isna() & cohort.column(c).notna()).any()]:
        raise InputError(f"{name} has values of {quoted(unread)} that the model does not know. Correct them.")
    return inputs


def _times(model: Model, times: Any) -> list[Duration | None]:
    if not model.times:
        return [None]
    if times is None:
        places = np.unique(np.linspace(0, len(model.times) - 1, MOST_DEFAULT_TIMES).round().astype(int))
        return [model.times[place] for place in places]
    return [_time(model, time) for time in ([times] if np.isscalar(times) or isinstance(times, Duration) else times)]


def _time(model: Model, time: Any) -> Duration:
    if not isinstance(time, str | Duration):
        if not time >= 0:
            raise InputError(f"The time {time} is not zero or more. Give times from the start of follow-up.")
        return Duration(float(time), model.times[0].unit)
    if model.lacks_time_unit:
        raise InputError(f"'{model.name}' does not know its unit of time, so give '{time}' as a plain number.")
    return time if isinstance(time, Duration) else Duration.parse(time, model.times[0].unit)
