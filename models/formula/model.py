"""A logistic, Cox or Fine-Gray model given as a linear predictor and a baseline."""

import hashlib
import re
from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ...data.durations import Duration, TimeUnit
from ...data.specifications import Specification
from ...data.variables import Variable
from ...validation.arrays import Floats
from ...validation.measures.calibration import inverse_link
from ..model import Model
from .expression import Expression

_LINK_NAMES = {"logistic": "logistic", "cox": "Cox", "fine_gray": "Fine-Gray"}
_LONG_DECIMAL = re.compile(r"(?<![\w.])\d+\.\d{7,}")


def _shortened(found: re.Match[str]) -> str:
    return f"{float(found[0]):.6g}"


class Formula(Specification):
    format: int = Field(ge=1, le=1, description="The version of this file format.")
    name: str = Field(min_length=1, max_length=100)
    title: str | None = None
    citation: str | None = None
    link: Literal["logistic", "cox", "fine_gray"]
    inputs: dict[str, Variable]
    linear_predictor: str
    time_unit: TimeUnit | None = None
    baseline_survival: dict[Annotated[float, Field(gt=0)], Annotated[float, Field(gt=0, le=1)]] = Field(
        default_factory=dict, description="By time, the chance of no event when the linear predictor is 0."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        Expression(self.linear_predictor, self.inputs)
        if self.link == "logistic" and self.baseline_survival:
            raise ValueError("a logistic model takes no 'baseline_survival'; put its intercept in the formula")
        if self.baseline_survival and self.time_unit is None:
            raise ValueError("'baseline_survival' needs the 'time_unit' of its times")
        survival = [self.baseline_survival[time] for time in sorted(self.baseline_survival)]
        if survival != sorted(survival, reverse=True):
            raise ValueError("'baseline_survival' rises with time; give the chance of no event, not the risk")
        return self


class FormulaModel(Model):
    """risk = 1 - baseline_survival ^ exp(lp), or the inverse logit of lp. Without a baseline it only ranks."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.name, self.title, self.citation = formula.name, formula.title, formula.citation
        self.inputs = formula.inputs
        self.digest = hashlib.sha256(formula.model_dump_json(exclude_defaults=True).encode()).hexdigest()
        self.times = tuple(Duration(time, formula.time_unit or "days") for time in sorted(formula.baseline_survival))
        self.gives_risk = formula.link == "logistic" or bool(self.times)
        self.ignores_competing_events = formula.link == "cox" and self.gives_risk
        self.method = (
            f"Predictions were computed, without refitting, from a {_LINK_NAMES[formula.link]} model with the linear "
            f"predictor {_LONG_DECIMAL.sub(_shortened, ' '.join(formula.linear_predictor.split()))}."
        )
        self._linear_predictor = Expression(formula.linear_predictor, formula.inputs)

    def score(self, inputs: pd.DataFrame) -> Floats:
        return self._linear_predictor(inputs)

    def risk(self, inputs: pd.DataFrame, times: Sequence[Duration | None]) -> Floats:
        score = self.score(inputs)[:, None]
        if self.formula.link == "logistic":
            return np.repeat(inverse_link(score, "binary"), len(times), axis=1)
        return -np.expm1(np.exp(np.minimum(score, 700)) * np.log([self._baseline(time) for time in times]))

    def _baseline(self, time: Duration | None) -> float:
        if time is None or not self.covers(time):
            raise ValueError(f"The model has no baseline at {time}.")
        closest = min(self.times, key=lambda own: abs(own.amount - time.to(own.unit)))
        return self.formula.baseline_survival[closest.amount]
