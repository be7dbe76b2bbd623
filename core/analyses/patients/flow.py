"""Who was analysed, what happened to them, and for how long they were followed."""

from dataclasses import dataclass

import numpy as np

from ....validation.curves import median_follow_up
from ....validation.outcome import CASE, COMPETING, EVENT_FREE, LOST
from ...comparisons.group_curves import risk_curve
from ...privacy import SUPPRESSED, Count
from ...results import Address, Results
from ...run import Run
from ..analysis import Analysis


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
        results.add_curve("risk_over_time", None, None, None, risk_curve(run.privacy, [run.outcome], horizons))
    patients = run.privacy.count(len(np.unique(run.outcome.patient))) if run.study.repeated_rows == "all" else None
    return Flow(sum((step.excluded for step in steps), analysed), steps, analysed, fates, patients)


ANALYSIS = Analysis("flow", 20, "Counting patients", _flow)
