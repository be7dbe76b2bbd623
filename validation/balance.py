"""Standardised mean differences between two sets of patients (Yang and Dalton 2012)."""

import math

import numpy as np

from .arrays import Flags, Floats, Ints
from .estimate import Estimate, not_estimable, wald
from .outcome import Outcome

SEPARATE = "The two groups do not overlap at all."
_UNRECORDED = "One of the groups has too few recorded values."


def continuous_smd(values: Floats, first: Floats, second: Floats) -> Estimate:
    """|difference in means| over the root mean of the two n - 1 variances. Groups are given as row weights."""
    recorded = np.isfinite(values)
    values, groups = values[recorded], (first[recorded], second[recorded])
    sizes = [_effective_size(weights) for weights in groups]
    if min(sizes) <= 1:
        return not_estimable(_UNRECORDED)
    values = values - values[0]
    means = [weights @ values / weights.sum() for weights in groups]
    variances = [
        weights @ (values - mean) ** 2 / weights.sum() * size / (size - 1)
        for weights, mean, size in zip(groups, means, sizes, strict=True)
    ]
    distance, spread = abs(means[0] - means[1]), math.sqrt(sum(variances) / 2)
    if spread <= 1e-12 * distance:
        return not_estimable(SEPARATE) if distance else _with_limits(0.0, sizes)
    return _with_limits(distance / spread, sizes)


def categorical_smd(codes: Ints, first: Floats, second: Floats) -> Estimate:
    """sqrt(d' S^-1 d) for the difference d in shares and the mean multinomial covariance S. Code -1 is missing."""
    recorded = codes >= 0
    groups = first[recorded], second[recorded]
    sizes = [_effective_size(weights) for weights in groups]
    if min(sizes) == 0:
        return not_estimable(_UNRECORDED)
    a, b = (np.bincount(codes[recorded], weights) / weights.sum() for weights in groups)
    if not (a * b).any():
        # S is singular along d here, and a generalised inverse would call the groups balanced.
        return not_estimable(SEPARATE)
    covariance = (np.diag(a + b) - np.outer(a, a) - np.outer(b, b)) / 2
    difference = (a - b)[1:]
    squared = difference @ np.linalg.pinv(covariance[1:, 1:], hermitian=True) @ difference if len(difference) else 0
    return _with_limits(math.sqrt(max(squared, 0)), sizes)


def still_at_risk_weights(outcome: Outcome, lost: Flags) -> tuple[Floats, Floats]:
    """Weights for the lost, and for their comparison group: everyone followed beyond the time of each loss.

    Each lost patient shares one unit of weight among that risk set. Comparing the lost with everyone else would
    be biased even under random censoring, because the sick have their event before they can be lost.
    """
    later = len(outcome) - np.searchsorted(np.sort(outcome.time), outcome.time, side="right")
    compared = lost & (later > 0)
    order = np.argsort(outcome.time[compared])
    shares = np.append(0.0, np.cumsum(1 / later[compared][order]))
    return compared.astype(float), shares[np.searchsorted(outcome.time[compared][order], outcome.time, side="left")]


def _effective_size(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def _with_limits(smd: float, sizes: list[float]) -> Estimate:
    error = math.sqrt(1 / sizes[0] + 1 / sizes[1] + smd**2 / (2 * sum(sizes)))
    return wald(smd, error, "Hedges and Olkin", (0, math.inf))
