"""A linear score, and the links that turn any score into a risk."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from ...validation.arrays import Floats
from ...validation.measures.calibration import inverse_link
from ..formula.links import proportional_risk, step_at
from .part import Estimator, FloatArray, Part, require, require_times, require_vectors


class Linear(Estimator):
    kind = "linear"
    coefficients: FloatArray
    intercept: float = 0.0

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require(self.coefficients.ndim == 1 and np.isfinite(self.coefficients).all(), "a coefficient is no number")
        return self

    def score(self, x: Floats) -> Floats:
        # Not BLAS, whose rounding depends on a row's place and would part the ties between equal patients.
        return np.einsum("ij,j->i", np.ascontiguousarray(x), self.coefficients) + self.intercept

    def addends(self, x: Floats) -> tuple[Floats, float]:
        return x * self.coefficients, self.intercept


class OnScore(Estimator):
    """Gives the score of `inner` a meaning."""

    inner: Estimator

    def score(self, x: Floats) -> Floats:
        return self.inner.score(x)

    def addends(self, x: Floats) -> tuple[Floats, float] | None:
        return self.inner.addends(x)

    def risk(self, x: Floats, times: Floats) -> Floats:
        return self.risk_from_score(self.score(x), times)

    @property
    def gives_risk(self) -> bool:
        return True


class Logistic(OnScore):
    """The score is the log odds."""

    kind = "logistic"

    @property
    def link(self) -> Literal["logistic"]:
        return "logistic"

    def risk_from_score(self, score: Floats, times: Floats) -> Floats:
        return inverse_link(score[:, None], "binary")


class Probability(OnScore):
    """The score is the risk."""

    kind = "probability"

    def risk_from_score(self, score: Floats, times: Floats) -> Floats:
        return np.clip(score[:, None], 0, 1)


class Hazards(OnScore):
    """The score is a log hazard ratio, and `cumulative_hazard` is the baseline at `times`; with none it only ranks.
    `between_times` says that the times are every step of the fitted curve."""

    kind = "hazards"
    times: FloatArray = np.empty(0)
    cumulative_hazard: FloatArray = np.empty(0)
    between_times: bool = False

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require_times(self.times)
        require_vectors(self.times, self.cumulative_hazard)
        require((np.diff(self.cumulative_hazard, prepend=0) >= 0).all(), "its baseline survival rises with time")
        return self

    @property
    def gives_risk(self) -> bool:
        return len(self.times) > 0

    @property
    def risk_times(self) -> Floats:
        return self.times

    @property
    def continuous(self) -> bool:
        return self.between_times

    @property
    def link(self) -> Literal["cox"]:
        return "cox"

    def risk_from_score(self, score: Floats, times: Floats) -> Floats:
        return proportional_risk(score, step_at(self.times, self.cumulative_hazard, times))


class Calibrated(Estimator):
    """The inner score, or risk, through lines between `knots` and `risks`; without them, through a logistic."""

    kind = "calibrated"
    inner: Estimator
    of_risk: bool
    slope: float = 1.0
    intercept: float = 0.0
    knots: FloatArray = np.empty(0)
    risks: FloatArray = np.empty(0)

    @property
    def gives_risk(self) -> bool:
        return True

    def score(self, x: Floats) -> Floats:
        values = self.inner.risk(x, np.empty(0))[:, 0] if self.of_risk else self.inner.score(x)
        if len(self.knots):
            return np.clip(np.interp(values, self.knots, self.risks), 0, 1)
        return inverse_link(self.intercept + self.slope * values, "binary")

    def risk(self, x: Floats, times: Floats) -> Floats:
        return self.score(x)[:, None]


PARTS: tuple[type[Part], ...] = (Linear, Logistic, Probability, Hazards, Calibrated)
