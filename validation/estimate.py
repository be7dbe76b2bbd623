"""An estimate with its 95% limits and method, or the reason why there is none."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .arrays import Floats

Z = NormalDist().inv_cdf(0.975)
UNBOUNDED = (-math.inf, math.inf)
# Limits from the resamples that happened to be estimable would be too narrow below this share.
USABLE_RESAMPLES = 0.8
WILSON, NEWCOMBE = "Wilson", "Newcombe"


class Key(NamedTuple):
    """Names an estimate within one evaluation. `at` is a threshold or a point on a curve."""

    metric: str
    model: str | None = None
    at: float | None = None


@dataclass(frozen=True)
class Estimate:
    """`reason` says why the value, or only its limits, are absent."""

    value: float | None
    lower: float | None = None
    upper: float | None = None
    method: str | None = None
    reason: str | None = None
    standard_error: float | None = None

    @property
    def has_score_limits(self) -> bool:
        """Such limits stand where resampled values or influence would claim certainty, so they outrank both."""
        return (self.method or "").startswith((WILSON, NEWCOMBE))

    def mapped(self, rising: Callable[[float], float]) -> "Estimate":
        """With the function applied to the value and its limits."""
        value, lower, upper = (None if end is None else rising(end) for end in (self.value, self.lower, self.upper))
        return replace(self, value=value, lower=lower, upper=upper)

    def minus(self, amount: float) -> "Estimate":
        return self.mapped(lambda end: end - amount)


def not_estimable(reason: str) -> Estimate:
    """An estimate that does not exist, which is never a zero."""
    return Estimate(None, reason=reason)


def wald(value: float, standard_error: float, method: str, bounds: tuple[float, float] = UNBOUNDED) -> Estimate:
    """Symmetric normal limits, kept within the values the measure can take."""
    value, standard_error = float(value), float(standard_error)
    if not math.isfinite(standard_error):
        return Estimate(value, reason="Too few patients for limits.")
    lower, upper = max(value - Z * standard_error, bounds[0]), min(value + Z * standard_error, bounds[1])
    return Estimate(value, lower, upper, method, standard_error=standard_error)


def wilson(share: float, size: float) -> Estimate:
    """Score limits for a proportion (Wilson 1927)."""
    share, pull = float(share), Z**2 / float(size)
    variance = max(share * (1 - share), 0) / float(size)
    middle = (share + pull / 2) / (1 + pull)
    half = math.sqrt(Z**2 * variance + pull**2 / 4) / (1 + pull)
    lower, upper = min(max(middle - half, 0.0), share), max(min(middle + half, 1.0), share)
    return Estimate(share, lower, upper, WILSON, standard_error=math.sqrt(variance))


def reaching(estimate: Estimate, lower: float, upper: float) -> Estimate:
    """Widened, if need be, to take in these ends, which follow from Wilson's limits."""
    if estimate.value is None or estimate.lower is None or estimate.upper is None:
        return estimate
    if lower > estimate.lower - 1e-9 and upper < estimate.upper + 1e-9:
        return estimate
    lower, upper = min(float(lower), estimate.lower), max(float(upper), estimate.upper)
    error = max(estimate.value - lower, upper - estimate.value) / Z
    return Estimate(estimate.value, lower, upper, WILSON, standard_error=error)


def percentile(value: float, replicates: Floats, method: str = "bootstrap percentile") -> Estimate:
    """The central 95% of the resampled values, widened where need be to hold the estimate."""
    value = float(value)
    usable = np.sort(replicates[np.isfinite(replicates)])
    if len(replicates) < 2:
        return Estimate(value, reason="No limits: resampling was turned off.")
    if len(usable) < USABLE_RESAMPLES * len(replicates):
        return Estimate(value, reason="No limits: too many resamples could not be estimated.")
    lower, upper = np.interp(np.array([0.025, 0.975]) * (len(usable) + 1) - 1, np.arange(len(usable)), usable)
    spread = float(usable.std(ddof=1))
    return Estimate(value, min(float(lower), value), max(float(upper), value), method, standard_error=spread)
