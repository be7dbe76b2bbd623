"""The one entry to explanations: each input's Shapley contribution to each prediction, at each time.

SurvSHAP(t): Krzyzinski, Spytek, Baniecki and Biecek 2023, Knowledge-Based Systems 262:110234.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from ...data.durations import Duration
from ...data.errors import InputError, quoted
from ...validation.arrays import Floats
from ...validation.resampling import DEFAULT_SEED
from ..formula.model import FormulaModel
from ..model import Model
from .library import library_shap
from .mixtures import FEWEST_PASSES, Mixtures, enumerated_shap, passes_within, sampled_shap
from .structure import exact_solver, interaction_solver

DEFAULT_BUDGET = 4_000_000
MOST_VALUES, MOST_INPUTS = 250_000_000, 300
# A formula is cheap enough to enumerate up to this width whatever the budget.
_WIDEST_ENUMERATED_FORMULA = 12
_WIDEST_FOR_LIBRARY, _MOST_BACKGROUND_FOR_LIBRARY = 12, 100

Method = Literal["structure", "library", "enumeration", "sampling"]


@dataclass(frozen=True)
class Explanation:
    """`values` is rows by variables by times. A row's values and `baseline`, which is the background's mean
    prediction, sum to its entry in `predictions`. `standard_errors` is None when the values are exact."""

    variables: tuple[str, ...]
    times: tuple[Duration | None, ...]
    scale: Literal["risk", "survival", "score"]
    values: Floats
    baseline: Floats
    predictions: Floats
    method: Method
    standard_errors: Floats | None = None

    @property
    def importance(self) -> Floats:
        """The mean size of the contributions, variables by times."""
        return np.abs(self.values).mean(axis=0)

    def ordered(self, variables: Sequence[str]) -> "Explanation":
        """With the same variables in another order."""
        places = [self.variables.index(name) for name in variables]
        errors = None if self.standard_errors is None else self.standard_errors[:, places]
        return replace(self, variables=tuple(variables), values=self.values[:, places], standard_errors=errors)

    def as_survival(self) -> "Explanation":
        """From the risk to the chance of no event: a contribution that raises one lowers the other."""
        flipped = {"values": -self.values, "baseline": 1 - self.baseline, "predictions": 1 - self.predictions}
        return replace(self, scale="survival", **flipped)


def explain(
    model: Model,
    inputs: pd.DataFrame,
    *,
    background: pd.DataFrame,
    times: Sequence[Duration | None] = (None,),
    budget: int = DEFAULT_BUDGET,
    seed: int = DEFAULT_SEED,
) -> Explanation:
    """Contributions to the risk, or to the score of a model that only ranks. Both frames are as `read_inputs` gives
    them. An input is left out by taking it from a background row. `budget` is the number of predictions that a model
    without exact structure may be asked for; sampling never takes fewer than two passes over the background."""
    if not model.recomputable or not model.inputs:
        raise InputError(f"'{model.name}' has no inputs to explain it by. Give the model itself, as a formula or file.")
    times = tuple(times) if model.gives_risk else (None,)
    _refuse_unusable(model, inputs, background, times)
    inputs, background = (frame[list(model.inputs)].reset_index(drop=True) for frame in (inputs, background))
    predict = predictor(model, times)
    predictions, baseline = predict(inputs), predict(background).mean(axis=0)
    if not (np.isfinite(predictions).all() and np.isfinite(baseline).all()):
        gaps = [name for name in model.inputs if inputs[name].isna().any() or background[name].isna().any()]
        cause = f"{quoted(gaps)} has missing or unknown values" if gaps else "its formula is undefined there"
        raise InputError(f"'{model.name}' gives no prediction for some rows: {cause}. Complete or drop those rows.")
    mixtures = Mixtures(predict, pd.concat([background, inputs], ignore_index=True), len(background), len(times))
    solver = exact_solver(model, inputs, background, times) or interaction_solver(model, inputs, background, times)
    method, values, errors = _solve(model, mixtures, solver, budget, seed)
    if not np.isfinite(values).all():
        raise InputError(
            f"'{model.name}' is undefined for some mixtures of two patients' inputs, so it has no Shapley "
            "values. Check its formula for a logarithm or root of a difference."
        )
    scale = "risk" if model.gives_risk else "score"
    return Explanation(tuple(model.inputs), times, scale, values, baseline, predictions, method, errors)


def predictor(model: Model, times: Sequence[Duration | None]) -> Callable[[pd.DataFrame], Floats]:
    """Gives rows by times: the risks, or the score of a model that only ranks."""
    return partial(model.risk, times=times) if model.gives_risk else partial(_score, model)


def affordable_rows(model: Model, background: pd.DataFrame, times: Sequence[Duration | None]) -> int | None:
    """How many rows the default budget explains against this background; None where structure makes rows cheap."""
    if exact_solver(model, background, background, times):
        return None
    width = len(model.inputs)
    coalitions = 2**width if _always_enumerated(model) else min(2**width, 2 * FEWEST_PASSES * width)
    if interaction_solver(model, background, background, times):
        coalitions = 2 * width**2  # The number of predictions that take about as long.
    return DEFAULT_BUDGET // (coalitions * len(background))


def _score(model: Model, inputs: pd.DataFrame) -> Floats:
    return model.score(inputs)[:, None]


def _always_enumerated(model: Model) -> bool:
    return isinstance(model, FormulaModel) and len(model.inputs) <= _WIDEST_ENUMERATED_FORMULA


def _solve(
    model: Model, mixtures: Mixtures, solver: Callable[[], Floats] | None, budget: int, seed: int
) -> tuple[Method, Floats, Floats | None]:
    coalitions, rows = 2**mixtures.variables, len(mixtures.explained)
    enumerable = coalitions * rows * mixtures.background <= budget
    binary = model.gives_risk and len(model.times) < 2 and model.link != "cox" and not model.continuous
    small = mixtures.variables <= _WIDEST_FOR_LIBRARY and mixtures.background <= _MOST_BACKGROUND_FOR_LIBRARY
    if binary and enumerable and small:
        return "library", library_shap(mixtures), None
    if solver:
        return "structure", solver(), None
    passes = passes_within(budget, mixtures)
    if enumerable or _always_enumerated(model) or coalitions <= 2 * passes * mixtures.variables:
        return "enumeration", enumerated_shap(mixtures), None
    return "sampling", *sampled_shap(mixtures, passes, seed)


def _refuse_unusable(
    model: Model, inputs: pd.DataFrame, background: pd.DataFrame, times: Sequence[Duration | None]
) -> None:
    if not (len(inputs) and len(background) and times):
        raise InputError("An explanation needs at least one row, one background row and one time.")
    if len(model.inputs) > MOST_INPUTS:
        raise InputError(f"'{model.name}' has over {MOST_INPUTS} inputs, too many to explain. Fit it on fewer.")
    if (size := len(inputs) * len(model.inputs) * len(times)) > MOST_VALUES:
        raise InputError(f"That is {size:,} contributions, and the limit is {MOST_VALUES:,}. Take fewer rows or times.")
    require_times(model, times)


def require_times(model: Model, times: Sequence[Duration | None]) -> None:
    if model.times and (absent := [time for time in times if time is None or not model.covers(time)]):
        offered = f"up to {model.times[-1]}" if model.continuous else f"from {quoted(model.times, 12)}"
        raise InputError(f"'{model.name}' has no risk at {absent[0] or 'an unnamed time'}. Choose times {offered}.")
