"""Runs the worked examples of a model file."""

from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pandas as pd

from ..data.durations import Duration
from ..data.errors import InputError, nearest, quoted
from .description import Example
from .model import Model


def one_patient(model: Model, values: Mapping[str, object]) -> pd.DataFrame:
    """A row as `risk` and `score` expect it. An input that is left out, or None, is missing."""
    for name in values.keys() - model.inputs.keys():
        raise InputError(f"'{name}' is not an input of the model. {nearest(name, model.inputs)}")
    row = {}
    for name, variable in model.inputs.items():
        given = values.get(name)
        row[name] = variable.read(pd.Series([None if given is None else str(given)], dtype="category"))
        if given is not None and row[name].isna().all():
            wanted = f"one of {quoted(variable.levels)}" if variable.levels else "a number"
            raise InputError(f"The value of '{name}' must be {wanted}.")
    return pd.DataFrame(row)


def run_example(model: Model, example: Example) -> None:
    """Raises InputError unless the model gives the example's answer."""
    row = one_patient(model, example.inputs)
    if example.risk is None and example.score is None:
        raise InputError("It gives no answer. Add its 'risk' or its 'score'.")
    if example.score is not None:
        _compare("score", model.score(row)[0], example.score, example.tolerance)
    if example.risk is not None:
        _compare("risk", model.risk(row, [_time(model, example)])[0, 0], example.risk, example.tolerance)


def run_examples(model: Model, source: str) -> None:
    for number, example in enumerate(model.description.examples if model.description else (), 1):
        try:
            run_example(model, example)
        except InputError as error:
            raise InputError(f"{source} fails its worked example {number}. {error}") from None


def half_last_place(number: str) -> float:
    """How far from a printed number the exact one may lie."""
    return 0.5 * 10.0 ** int(Decimal(number).as_tuple().exponent)


def _time(model: Model, example: Example) -> Duration | None:
    if not model.gives_risk:
        raise InputError("The model has no baseline, so it gives no risk. Add the baseline, or give a 'score'.")
    if (first := next(iter(model.times), None)) is None:
        return None
    if example.horizon is None and len(model.times) > 1:
        raise InputError("The model has several times. Add the example's 'horizon'.")
    time = first if example.horizon is None else Duration.parse(example.horizon, first.unit)
    if not model.covers(time):
        raise InputError(f"The model has no baseline at {time}. Correct the example's 'horizon'.")
    return time


def _compare(what: str, found: float, expected: float, tolerance: float | None) -> None:
    # A risk written as 0.1 may have been 0.100, so it is held to at least whole percents.
    allowed = tolerance or min(half_last_place(repr(expected)), 0.005 if what == "risk" else 0.05)
    if np.isnan(found):
        raise InputError(f"It gets no {what}: an input is missing or impossible. Check the example's inputs.")
    if abs(found - expected) > allowed + 1e-12:
        raise InputError(
            f"The {what} should be {expected:.6g}, but comes out as {found:.6g}. Check the coefficients, the units, "
            "and whether the baseline belongs to centred inputs."
        )
