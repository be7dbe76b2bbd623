"""Who was analysed, what happened to them, and for how long they were followed."""

from dataclasses import dataclass

import numpy as np

from ....validation.curves import cumulative_risk, median_follow_up
from ....validation.estimate import Estimate
from ....validation.outcome import CASE, COMPETING, EVENT_FREE, LOST
from ...privacy import SUPPRESSED, Count
from ...results import Address, Results
from ...run import Run
from ..analysis import Analysis

RISK_CURVE_POINTS = 50


@dataclass(frozen=True)
class Step:
    reason: str
    excluded: Count
    by_design: bool = False


@dataclass(frozen=True)
class Fate:
    horizon: float | None
    events: Count
    competing: Count
    lost: Count
    event_free: Count


@dataclass(frozen=True)
class Flow:
    supplied: Count
    steps: list[Step]
    analysed: Count
    fates: list[Fate]
    patients: Count | None = None
    """Where a patient's rows are all kept."""


def _flow(run: Run, results: Results) -> Flow:
    steps = [Step(step.reason, run.privacy.count(step.rows), step.by_design) for step in run.preparation.exclusions]
    analysed = run.privacy.count(len(run.outcome))
    fates, earlier = [], []
    for horizon in run.horizons:
        counts = np.bincount(run.outcome.state_at(horizon), minlength=4)[[CASE, COMPETING, LOST, EVENT_FREE]]
        events, *others = run.privacy.parts(counts.tolist(), keep=0)
        if near := [other for other in earlier if run.privacy.is_small(abs(counts[0] - other))]:
            # The few events between two horizons could be had by subtraction, from this count or from the rest.
            reach = run.privacy.min_cell - 1
            events = Count(max(near[0] - reach, 0), near[0] + reach)
            both = int(counts[0] + counts[-1])
            others[-1] = Count(max(both - events.high, 0), both - events.low)
        fates.append(Fate(horizon, events, *others))
        earlier.append(int(counts[0]))
    if horizons := run.study.horizon_times():
        few = run.privacy.is_small(int((run.outcome.status == 0).sum()))
        results.values[Address("median_follow_up")] = SUPPRESSED if few else median_follow_up(run.outcome)
        _risk_over_time(run, results, max(horizons))
    patients = run.privacy.count(len(np.unique(run.outcome.patient))) if run.study.repeated_rows == "all" else None
    return Flow(sum((step.excluded for step in steps), analysed), steps, analysed, fates, patients)


def _risk_over_time(run: Run, results: Results, end: float) -> None:
    """Points are spaced so that no step of the curve stands for a small number of events."""
    grid = np.linspace(0, end, RISK_CURVE_POINTS + 1)
    events = np.searchsorted(np.sort(run.outcome.time[run.outcome.status == 1]), grid, side="right")
    points, counted = [(0.0, Estimate(0.0))], 0
    for time, risk, total in zip(grid[1:], cumulative_risk(run.outcome, grid)[1:], events[1:], strict=True):
        if not run.privacy.is_small(total - counted, events[-1] - total):
            points.append((time, Estimate(risk)))
            counted = total
    results.add_curve("risk_over_time", None, None, None, points)


ANALYSIS = Analysis("flow", 20, "Counting patients", _flow)
