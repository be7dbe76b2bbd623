"""Estimators made of other estimators: with their own preprocessing, recalibrated, or stacked."""

from functools import cached_property, reduce
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from ...validation.arrays import Floats
from ...validation.measures.calibration import inverse_link
from .part import Estimator, FloatArray, Part, Step, require, require_times, require_vectors
from .steps import Chain

RiskScale = Literal["risk", "logit", "cloglog"]
_NEAREST_TO_CERTAIN = 1e-12


def on_scale(risk: Floats, scale: RiskScale) -> Floats:
    """Risks as a stack or a recalibration sees them; one row's value never depends on another's."""
    if scale == "risk":
        return risk
    risk = np.clip(risk, _NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
    return np.log(risk) - np.log1p(-risk) if scale == "logit" else np.log(-np.log1p(-risk))


def from_scale(values: Floats, scale: RiskScale) -> Floats:
    if scale == "risk":
        return np.clip(values, 0, 1)
    return inverse_link(values, "binary" if scale == "logit" else "survival")


class Prepared(Estimator):
    """An estimator behind a step of its own, as a member of a stack needs."""

    kind = "prepared"
    step: Step
    inner: Estimator

    def score(self, x: Floats) -> Floats:
        return self.inner.score(self.step.apply(x))

    def risk(self, x: Floats, times: Floats) -> Floats:
        return self.inner.risk(self.step.apply(x), times)

    @property
    def gives_risk(self) -> bool:
        return self.inner.gives_risk

    @property
    def risk_times(self) -> Floats:
        return self.inner.risk_times

    @property
    def continuous(self) -> bool:
        return self.inner.continuous


class Stack(Estimator):
    """On `scale`, the risk is the intercept plus the weighted sum of the members' risks. The score is the last risk."""

    kind = "stack"
    members: tuple[Estimator, ...]
    weights: FloatArray
    intercept: float = 0.0
    scale: RiskScale = "risk"

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require(self.members and self.weights.shape == (len(self.members),), "each member needs one weight")
        require(all(member.gives_risk for member in self.members), "each member must give a risk")
        timed = {len(member.risk_times) > 0 for member in self.members}
        require(timed == {len(self.risk_times) > 0}, "its members share no time")
        return self

    @property
    def gives_risk(self) -> bool:
        return True

    @property
    def continuous(self) -> bool:
        return all(member.continuous for member in self.members)

    @property
    def risk_times(self) -> Floats:
        return self._shared_times

    @cached_property
    def _shared_times(self) -> Floats:
        listed = [member.risk_times for member in self.members if not member.continuous]
        times = reduce(np.intersect1d, listed) if listed else reduce(np.union1d, [m.risk_times for m in self.members])
        return times[times <= min(member.risk_times.max(initial=0) for member in self.members)]

    def score(self, x: Floats) -> Floats:
        return self.risk(x, self.risk_times[-1:])[:, 0]

    def risk(self, x: Floats, times: Floats) -> Floats:
        shares = (w * on_scale(m.risk(x, times), self.scale) for w, m in zip(self.weights, self.members, strict=True))
        return from_scale(np.asarray(self.intercept + sum(shares)), self.scale)


class Recalibrated(Estimator):
    """On `scale`, the risk is intercept + slope * the inner risk. With `times` there is an intercept and a slope for
    each, and a risk only then; without, one of each serves at every time."""

    kind = "recalibrated"
    inner: Estimator
    scale: RiskScale
    intercepts: FloatArray
    slopes: FloatArray
    times: FloatArray = np.empty(0)

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require_times(self.times)
        require_vectors(self.intercepts, self.slopes)
        require(self.inner.gives_risk and len(self.slopes) == max(len(self.times), 1), "it needs one slope a time")
        return self

    @property
    def gives_risk(self) -> bool:
        return True

    @property
    def risk_times(self) -> Floats:
        return self.times if len(self.times) else self.inner.risk_times

    @property
    def continuous(self) -> bool:
        return self.inner.continuous and not len(self.times)

    def score(self, x: Floats) -> Floats:
        return np.sign(self.slopes[-1]) * self.inner.score(x)

    def risk(self, x: Floats, times: Floats) -> Floats:
        places = np.searchsorted(self.times, times) if len(self.times) else 0
        inner = on_scale(self.inner.risk(x, times), self.scale)
        return from_scale(self.intercepts[places] + self.slopes[places] * inner, self.scale)


class Updated(Estimator):
    """One risk: on `scale`, intercept + slope * z + the score of `extra`. z comes from `inner`, behind `steps`: its
    score, or its risk at the one time in `inner_times`, held within `bounds`."""

    kind = "updated"
    inner: Estimator
    steps: tuple[Step, ...]
    scale: RiskScale
    intercept: float
    slope: float
    from_score: bool
    inner_times: FloatArray
    bounds: tuple[float, float] = (0.0, 1.0)
    extra: Estimator | None = None

    @property
    def gives_risk(self) -> bool:
        return True

    def score(self, x: Floats) -> Floats:
        encoded = Chain(steps=self.steps).apply(x)
        if self.from_score:
            z = self.inner.score(encoded)
        else:
            z = on_scale(np.clip(self.inner.risk(encoded, self.inner_times)[:, 0], *self.bounds), self.scale)
        return self.intercept + self.slope * z + (self.extra.score(x) if self.extra else 0)

    def risk(self, x: Floats, times: Floats) -> Floats:
        return from_scale(self.score(x)[:, None], self.scale)


PARTS: tuple[type[Part], ...] = (Prepared, Stack, Recalibrated, Updated)
