"""Curves and grouped summaries for charts. Each has a bounded number of points, none of them one patient's."""

from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats, Ints
from .estimate import Estimate, Z, not_estimable
from .outcome import Outcome


@dataclass(frozen=True)
class Roc:
    false_positive_rate: Floats
    sensitivity: Floats


@dataclass(frozen=True)
class Distribution:
    """The share of cases and of controls in each bin, weighted for censoring, and the plain counts behind them."""

    edges: Floats
    case_share: Floats
    control_share: Floats
    cases: Ints
    controls: Ints


def quantile_bins(values: Floats, most: int) -> Ints:
    """Bins of about equal size, numbered from 0 without gaps. Equal values share a bin."""
    cuts = np.unique(np.quantile(values, np.linspace(0, 1, most + 1)[1:-1]))
    bins = np.searchsorted(cuts, values, side="left")
    return (np.cumsum(np.bincount(bins) > 0) - 1)[bins]


def roc_curve(outcome: Outcome, horizon: float | None, values: Floats, points: int = 100) -> Roc:
    """Sensitivity against 1 - specificity at quantiles of the prediction."""
    window = outcome.at(horizon)
    bins, weights = quantile_bins(values[window.order], points), window.whole.weights[:, 0]
    cases, controls = (np.cumsum(np.bincount(bins, weights * side)[::-1]) for side in (window.case, window.control))
    return Roc(np.append(0, controls / controls[-1]), np.append(0, cases / cases[-1]))


def distribution(outcome: Outcome, horizon: float | None, values: Floats, edges: Floats) -> Distribution:
    """Histograms of the prediction by outcome. Values beyond the edges join the outer bins."""
    window = outcome.at(horizon)
    bins, size = np.searchsorted(edges[1:-1], values[window.order], side="right"), len(edges) - 1
    weights = window.whole.weights[:, 0]
    case, control = (np.bincount(bins, weights * side, size) for side in (window.case, window.control))
    counts = [np.bincount(bins[side], minlength=size) for side in (window.case, window.control)]
    return Distribution(edges, case / case.sum(), control / control.sum(), *counts)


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
    return _median(outcome, outcome.status == 0, np.ones(len(outcome)), "reverse Kaplan-Meier, log-log", absent)


def median_survival(outcome: Outcome) -> Estimate:
    """The first time at which the Kaplan-Meier curve is at or below a half."""
    absent = "Not reached: more than half were still free of the event when follow-up ended."
    return _median(outcome, outcome.status > 0, outcome.weight, "Kaplan-Meier, log-log", absent)


def _median(outcome: Outcome, ending: Flags, weight: Floats, method: str, absent: str) -> Estimate:
    """Limits are where the curve's log-log band crosses a half (Brookmeyer and Crowley 1982)."""
    order = np.lexsort((outcome.status == 0, outcome.time))
    ending, weight = ending[order], weight[order]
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
