"""Moves an evaluation into the results, hiding whatever would reveal a small count."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ...validation.arrays import Floats, Ints
from ...validation.estimate import Estimate, Key
from ...validation.evaluation import Evaluation
from ...validation.outcome import CASE, LOST
from ..privacy import SUPPRESSED, Privacy
from ..results import Address, Results
from ..run import Run

CURVES = {"calibration_curve", "decision_curve", "decision_curve_gain"}
# Net benefit is not among these: it is one equation in two unknown cells.
FROM_TWO_BY_TWO = {"sensitivity", "specificity", "ppv", "npv", "flag_rate"}
FROM_EVENT_COUNT = {"events", "observed_risk", "oe_ratio", "brier_scaled", "net_benefit_all", "net_benefit_gain"}
FROM_EVENT_COUNT |= FROM_TWO_BY_TWO | {"decision_curve", "decision_curve_gain"}


def outcome_counts(run: Run, horizon: float | None, rows: Ints | None = None) -> tuple[int, int]:
    """Patients with the event by the horizon, and all the others."""
    state = (run.outcome if rows is None else run.outcome.take(rows)).state_at(horizon)
    return int((state == CASE).sum()), int((state != CASE).sum())


def hidden_keys(run: Run, evaluation: Evaluation, horizon: float | None, rows: Ints | None = None) -> set[Key]:
    """What these rows cannot show: everything when few did or did not have the event, else rates from small cells."""
    events, others = outcome_counts(run, horizon, rows)
    if run.privacy.is_small(events, others):
        return set(evaluation.estimates) - (set() if run.privacy.is_small(events + others) else {Key("n")})
    state = run.outcome.state_at(horizon)[slice(None) if rows is None else rows]
    hidden = set()
    for prediction in run.predictions(horizon):
        values = prediction.values[slice(None) if rows is None else rows]
        for threshold in run.thresholds:
            if _has_small_cell(run.privacy, state, values, threshold):
                hidden |= {Key(metric, prediction.name, threshold) for metric in FROM_TWO_BY_TWO}
    return hidden


def _has_small_cell(privacy: Privacy, state: Ints, values: Floats, threshold: float) -> bool:
    cells = np.bincount(((values >= threshold) * 2 + (state == CASE))[state != LOST], minlength=4)
    return privacy.is_small(*cells)


def publish(
    results: Results,
    estimates: Iterable[tuple[Key, Estimate]],
    hidden: set[Key],
    horizon: float | None,
    group: str | None = None,
) -> None:
    """File each estimate under `values`, or as a point of its curve."""
    curves: dict[tuple[str, str | None], list[tuple[float, Estimate]]] = defaultdict(list)
    for key, estimate in estimates:
        shown = SUPPRESSED if key in hidden else estimate
        if key.metric in CURVES and key.at is not None:
            curves[key.metric, key.model].append((key.at, shown))
        else:
            results.values[Address(key.metric, key.model, horizon, group, key.at)] = shown
    for (name, model), points in curves.items():
        results.add_curve(name, model, horizon, group, points)
