"""Risk over time in a group of patients, and tests between groups, fit to be published.

`outcomes` holds the group's patients under each imputation.
"""

from collections.abc import Sequence

import numpy as np

from ...validation.arrays import Floats
from ...validation.comparison.significance import Significance
from ...validation.curves import cumulative_risk, number_at_risk
from ...validation.estimate import Estimate
from ...validation.outcome import Outcome
from ..privacy import Privacy
from .small_counts import merged_ends

CURVE_STEPS = 60


def risk_curve(privacy: Privacy, outcomes: Sequence[Outcome], end: float) -> list[tuple[float, Estimate]]:
    """While enough are followed, and through times between which no small number had the event."""
    if not all(map(len, outcomes)):
        return []
    times = np.linspace(0, end, CURVE_STEPS + 1)[1:]
    followed = np.min([number_at_risk(outcome, times) for outcome in outcomes], axis=0)
    if not len(times := times[followed >= max(privacy.min_cell, 1)]):
        return []
    events = np.diff(np.searchsorted(np.sort(outcomes[0].time[outcomes[0].status == 1]), times, "right"), prepend=0)
    if privacy.is_small(events.sum()):
        return []
    times = times[np.array(merged_ends(privacy, events[:, None])) - 1]
    risks = np.mean([cumulative_risk(outcome, times) for outcome in outcomes], axis=0)
    return [(0.0, Estimate(0.0)), *zip(times.tolist(), map(Estimate, risks.round(4).tolist()), strict=True)]


def at_risk_counts(privacy: Privacy, outcomes: Sequence[Outcome], times: Floats) -> list[int | None]:
    """A number is withheld if it, or the fall since the last one shown, is small."""
    counts = np.mean([number_at_risk(outcome, times) for outcome in outcomes], axis=0).round().astype(int)
    shown: list[int | None] = []
    last = int(counts[0])
    for count in counts.tolist():
        safe = not privacy.is_small(count, last - count)
        shown.append(count if safe else None)
        last = count if safe else last
    return shown


def rough_test(test: Significance) -> Significance:
    """Only the p-value, to one digit: with the groups' sizes, the statistic would give away their events."""
    if test.p_value is None:
        return test
    return Significance(None, test.degrees, max(float(f"{test.p_value:.1g}"), 1e-4))
