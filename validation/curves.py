"""Curves and grouped summaries for charts. Each has a bounded number of points, none of them one patient's."""

from collections.abc import Sequence

import numpy as np

from .arrays import Flags, Floats, Ints
from .estimate import Estimate, Z, not_estimable
from .outcome import Outcome


def quantile_bins(values: Floats, most: int) -> Ints:
    """Bins of about equal size, numbered from 0 without gaps. Equal values share a bin."""
    cuts = np.unique(np.quantile(values, np.linspace(0, 1, most + 1)[1:-1]))
    bins = np.searchsorted(cuts, values, side="left")
    return (np.cumsum(np.bincount(bins) > 0) - 1)[bins]


def shares_below(outcome: Outcome, horizon: float | None, values: Floats, cuts: Sequence[float]) -> Floats:
    """For cases (first row) and controls, the share below each cut and then 1, weighted for censoring."""
    window = outcome.at(horizon)
    bands, weights = np.searchsorted(cuts, values[window.order], side="right"), window.whole.weights[:, 0]
    below = np.cumsum([np.bincount(bands, weights * side, len(cuts) + 1) for side in (window.case, window.control)], 1)
    return below / below[:, -1:]


def cumulative_risk(outcome: Outcome, times: Floats) -> Floats:
    """1 - Kaplan-Meier, or Aalen-Johansen, at each time."""
    window = outcome.at(float(times.max()))
    mass = np.cumsum(window.whole.weights[:, 0] * window.case) / window.weight.sum()
    return np.append(0.0, mass)[np.searchsorted(window.time, times, side="right")]


def number_at_risk(outcome: Outcome, times: Floats) -> Ints:
    """Rows still followed and event-free just before each time."""
    return len(outcome) - np.searchsorted(np.sort(outcome.time), times, side="left")


def median_follow_up(outcome: Outcome) -> Estimate:
    """The median of the reverse Kaplan-Meier curve (Schemper and Smith 1996), events coming before censorings."""
    absent = "Most patients had an event before their follow-up ended."
    return _median(outcome, outcome.status == 0, "reverse Kaplan-Meier, log-log", absent)


def median_survival(outcome: Outcome) -> Estimate:
    """The first time at which the Kaplan-Meier curve is at or below a half."""
    absent = "Not reached: more than half were still free of the event when follow-up ended."
    return _median(outcome, outcome.status > 0, "Kaplan-Meier, log-log", absent)


def _median(outcome: Outcome, ending: Flags, method: str, absent: str) -> Estimate:
    """Limits are where the curve's log-log band crosses a half (Brookmeyer and Crowley 1982)."""
    order = np.lexsort((outcome.status == 0, outcome.time))
    ending, weight = ending[order], outcome.weight[order]
    at_risk, time, weight = np.cumsum(weight[::-1])[::-1][ending], outcome.time[order][ending], weight[ending]
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        left = np.cumprod(1 - weight / at_risk)
        stretch = np.exp(Z * np.sqrt(np.cumsum(weight / (at_risk * (at_risk - weight)))) / -np.log(left))
        curves = [left, left**stretch, left ** (1 / stretch)]
    median, lower, upper = (
        float(time[np.argmax(below)]) if (below := c <= 0.5 + 1e-12).any() else None for c in curves
    )
    if median is None:
        return not_estimable(absent)
    if not outcome.independent:
        return Estimate(median, reason="No limits for a median with repeated or weighted rows.")
    if lower is None or upper is None:
        return Estimate(median, reason="No limits: the band does not cross a half.")
    return Estimate(median, lower, upper, method)
