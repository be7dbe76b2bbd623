"""Standardised mean differences between two sets of patients (Yang and Dalton 2012)."""

import math
from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats
from .estimate import Estimate, Z, not_estimable, wald
from .outcome import Outcome

SEPARATE = "The two groups do not overlap at all."
_UNRECORDED = "One of the groups has too few recorded values."


@dataclass(frozen=True)
class Moments:
    """`variance` has the divisor n - 1. `size` is the effective number of patients, or None if it is not known."""

    mean: float
    variance: float
    size: float | None

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> "Moments | None":
        """Of the recorded values; None if there are too few."""
        kept = np.isfinite(values) & (weights > 0)
        values, weights = values[kept], weights[kept]
        if (size := effective_size(weights)) <= 1:
            return None
        shift = weights @ (values - values[0]) / weights.sum()
        variance = weights @ (values - values[0] - shift) ** 2 / weights.sum() * size / (size - 1)
        return cls(float(values[0] + shift), float(variance), size)


def smd_of_means(first: Moments | None, second: Moments | None) -> Estimate:
    """|difference in means| over the root mean of the two variances, with the limits of Hedges and Olkin 1985."""
    if first is None or second is None:
        return not_estimable(_UNRECORDED)
    distance, spread = abs(first.mean - second.mean), math.sqrt((first.variance + second.variance) / 2)
    if distance and spread <= 1e-12 * distance:
        return not_estimable(SEPARATE)
    return _with_limits(distance and distance / spread, first.size, second.size)


def smd_of_shares(a: Floats, b: Floats, first_size: float | None, second_size: float | None) -> Estimate:
    """sqrt(d' S^-1 d) for the difference d in shares and the mean multinomial covariance S.

    With more than two levels, chance alone makes it large in small groups, so its limits invert the non-central
    chi-square distribution.
    """
    if first_size == 0 or second_size == 0:
        return not_estimable(_UNRECORDED)
    if not (a * b).any():
        # S is singular along d here, and a generalised inverse would call the groups balanced.
        return not_estimable(SEPARATE)
    a, b = a[a + b > 0], b[a + b > 0]
    covariance = (np.diag(a + b) - np.outer(a, a) - np.outer(b, b)) / 2
    difference = (a - b)[1:]
    squared = difference @ np.linalg.pinv(covariance[1:, 1:], hermitian=True) @ difference if len(difference) else 0
    smd = math.sqrt(max(squared, 0))
    if len(difference) < 2 or first_size is None or second_size is None:
        return _with_limits(smd, first_size, second_size)
    error = _error(smd, first_size, second_size)
    lower, upper = (error * _non_centrality((smd / error) ** 2, len(difference), share) for share in (0.975, 0.025))
    return Estimate(smd, min(lower, smd), max(upper, smd, Z * error), "non-central chi-square", standard_error=error)


def still_at_risk_weights(outcome: Outcome, lost: Flags) -> tuple[Floats, Floats]:
    """Weights for the lost, and for their comparison group: everyone followed beyond the time of each loss.

    Each lost patient shares their sampling weight among that risk set, in proportion to its members' own. Comparing
    the lost with everyone else would be biased even under random censoring, because the sick have their event before
    they can be lost.
    """
    order = np.argsort(outcome.time)
    time, weight = outcome.time[order], outcome.weight[order]
    compared = lost & (outcome.time < time.max(initial=0))
    losses = np.flatnonzero(compared[order])
    later = np.cumsum(weight[::-1])[::-1][np.searchsorted(time, time[losses], side="right")]
    shares = np.append(0.0, np.cumsum(weight[losses] / later))[np.searchsorted(time[losses], outcome.time, side="left")]
    return compared * outcome.weight, shares * outcome.weight


def effective_size(weights: Floats) -> float:
    """The number of unweighted patients that would be as precise (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def _error(smd: float, first_size: float, second_size: float) -> float:
    return math.sqrt(1 / first_size + 1 / second_size + smd**2 / (2 * (first_size + second_size)))


def _with_limits(smd: float, first_size: float | None, second_size: float | None) -> Estimate:
    if first_size is None or second_size is None:
        return Estimate(smd, reason="No limits: the number of patients is not known.")
    return wald(smd, _error(smd, first_size, second_size), "Hedges and Olkin", (0, math.inf))


def _non_centrality(statistic: float, degrees: int, share_below: float) -> float:
    """The root of the non-centrality under which that share of the distribution lies below the statistic."""
    from scipy.special import chdtr, chndtrinc, ndtri

    if statistic > 1e4:
        return math.sqrt(statistic - degrees + 1) - float(ndtri(share_below))
    return math.sqrt(chndtrinc(statistic, degrees, share_below)) if chdtr(degrees, statistic) > share_below else 0.0
