"""Cut-offs learned from data. They flatter the rows that chose them, so judge them on other rows.

A value at or above a cut-off belongs to the higher tier, as with a threshold.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..arrays import Floats, Ints, ratio
from ..outcome import Outcome

SMALLEST_SHARE = 0.1
LOWER_PERCENTILES = np.arange(30, 61, 2)
UPPER_PERCENTILES = np.append(np.arange(60, 95, 2), 95)


@dataclass(frozen=True)
class Cutoffs:
    """`p_value` allows for the search, where a way to do so is known."""

    values: tuple[float, ...]
    statistic: float
    p_value: float | None = None


def tiers_of(values: Floats, cutoffs: tuple[float, ...]) -> Ints:
    """Each value's tier, from 0 for the lowest."""
    return np.searchsorted(np.array(cutoffs), values, side="right")


def maximally_selected(outcome: Outcome, values: Floats, horizon: float | None = None) -> Cutoffs | None:
    """The split with the largest standardised sum of log-rank scores that leaves a tenth of the rows on each side,
    with the p-value of Lausen and Schumacher (1992), as R's maxstat gives them. None if there is no such split.

    Follow-up is cut at the horizon if one is given. For a binary outcome the scores are the centred outcomes.
    """
    event = (outcome.status == 1) & (outcome.time <= (np.inf if horizon is None else horizon))
    weight = outcome.weight / outcome.weight.mean()
    moment = np.unique(outcome.time, return_inverse=True)[1]
    leaving = np.bincount(moment, weight)
    # maxstat gives tied times their highest rank, as if each were the last of them to leave.
    at_risk = np.cumsum(leaving[::-1])[::-1] - leaving + 1
    scores = event - np.cumsum(np.bincount(moment, weight * event) / at_risk)[moment]
    scores, rows = scores - np.average(scores, weights=weight), len(values)
    distinct, place = np.unique(values, return_inverse=True)
    below, total = (np.cumsum(np.bincount(place, terms))[:-1] for terms in (weight, weight * scores))
    allowed = (below >= math.floor(SMALLEST_SHARE * rows)) & (below <= math.floor((1 - SMALLEST_SHARE) * rows))
    if not allowed.any() or event.all() or not event.any():
        return None
    variance = below * (rows - below) / (rows * (rows - 1)) * (weight @ scores**2)
    statistics = np.where(allowed, np.abs(total) / np.sqrt(variance), -1)
    best = int(np.argmax(statistics))
    statistic = float(statistics[best])
    p_value = _lausen_schumacher(statistic) if outcome.independent else None
    return Cutoffs((_shortest_between(distinct[best], distinct[best + 1]),), statistic, p_value)


def chi_square_cutoffs(outcome: Outcome, values: Floats, horizon: float | None = None) -> Cutoffs | None:
    """The pair of cut-offs with the largest Pearson chi-square for tier against outcome at the horizon.

    The lower runs over the 30th to 60th percentiles and the upper over the 60th to 95th, in steps of two. Counts
    are weighted for censoring. None if no pair leaves patients in all three tiers.
    """
    distinct, cases, controls = _by_value(outcome, horizon, values)
    lower, upper = (
        np.searchsorted(distinct, np.percentile(values, at)) for at in (LOWER_PERCENTILES, UPPER_PERCENTILES)
    )
    lower, upper = (grid.ravel() for grid in np.meshgrid(lower, upper, indexing="ij"))
    edges = np.array([np.zeros_like(lower), lower, upper, np.full_like(lower, len(distinct))])
    events, sizes = (np.diff(np.append(0.0, np.cumsum(side))[edges], axis=0) for side in (cases, cases + controls))
    allowed = (sizes > 0).all(axis=0)
    if not (allowed.any() and cases.any() and controls.any()):
        return None
    risk = cases.sum() / (cases.sum() + controls.sum())
    statistics = ratio((events - sizes * risk) ** 2, sizes * risk * (1 - risk)).sum(axis=0)
    best = int(np.argmax(np.where(allowed, statistics, -1)))
    found = tuple(_shortest_between(float(distinct[at - 1]), float(distinct[at])) for at in (lower[best], upper[best]))
    return Cutoffs(found, float(statistics[best]))


def youden_cutoff(outcome: Outcome, values: Floats, horizon: float | None = None) -> Cutoffs | None:
    """The threshold with the largest sensitivity + specificity - 1 (Youden 1950), weighted for censoring."""
    distinct, cases, controls = _by_value(outcome, horizon, values)
    if len(distinct) < 2 or not (cases.any() and controls.any()):
        return None
    index = (np.cumsum(controls) / controls.sum() - np.cumsum(cases) / cases.sum())[:-1]
    best = int(np.argmax(index))
    return Cutoffs((_shortest_between(distinct[best], distinct[best + 1]),), float(index[best]))


def _by_value(outcome: Outcome, horizon: float | None, values: Floats) -> tuple[Floats, Floats, Floats]:
    """The distinct values, and the weight of cases and of controls at each."""
    window = outcome.at(horizon)
    distinct, place = np.unique(values[window.order], return_inverse=True)
    weights = window.whole.weights[:, 0]
    return distinct, np.bincount(place, weights * window.case), np.bincount(place, weights * window.control)


def _shortest_between(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and not above `high`: easy to quote, and as a rule no
    patient's own value."""
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 17))
    return next((value for value in rounded if low < value <= high), float(high))


def _lausen_schumacher(statistic: float) -> float:
    if statistic <= 1:
        return 1.0
    span = 2 * math.log((1 - SMALLEST_SHARE) / SMALLEST_SHARE)
    return min(NormalDist().pdf(statistic) * (4 / statistic + (statistic - 1 / statistic) * span), 1.0)
