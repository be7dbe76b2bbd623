"""Risk over time in a group of patients, and tests between groups, fit to be published.

`outcomes` holds the group's patients under each imputation.
"""

from collections.abc import Sequence

import numpy as np

from ...validation.arrays import Floats
from ...validation.comparison.significance import Significance
from ...validation.curves import cumulative_risk, number_at_risk
from ...validation.estimate import Estimate
from ...validation.outcome import CASE, Outcome
from ..privacy import Privacy
from .small_counts import safe_times

CURVE_STEPS = 60


def risk_curve(
    privacy: Privacy, outcomes: Sequence[Outcome], horizons: Sequence[float]
) -> list[tuple[float, Estimate]]:
    """Up to the last horizon while enough are followed, through times between which no small number had the event."""
    first = outcomes[0]
    events = [int((first.state_at(horizon) == CASE).sum()) for horizon in horizons]
    # As in the tables, a horizon gives way to one listed before it when few events lie between them.
    shown = [h for at, h in enumerate(horizons) if not privacy.is_small(*(abs(events[at] - n) for n in events[:at]))]
    end = max(shown)
    wanted = [end, *shown, *np.linspace(0, end, CURVE_STEPS + 1)[1:-1].round(10).tolist()]
    times = np.array(safe_times(privacy, first, [np.ones(len(first), bool)], wanted))
    followed = np.min([number_at_risk(outcome, times) for outcome in outcomes], axis=0)
    if end not in times or not len(times := times[followed >= max(privacy.min_cell, 1)]):
        return []
    risks = np.mean([cumulative_risk(outcome, times) for outcome in outcomes], axis=0)
    return [(0.0, Estimate(0.0)), *zip(times.tolist(), map(Estimate, risks.tolist()), strict=True)]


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


def rough_median(median: Estimate) -> Estimate:
    """To three digits: a median is one patient's own time."""
    return median.mapped(lambda time: float(f"{max(time, 0):.3g}"))
