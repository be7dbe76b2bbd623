"""Moves an evaluation into the results, hiding whatever would reveal a small count."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from ...validation.arrays import Floats, Ints
from ...validation.estimate import Estimate, Key
from ...validation.evaluation import Evaluation
from ...validation.outcome import CASE, LOST
from ..privacy import SUPPRESSED
from ..results import Address, Results
from ..run import Run
from .flow import Flow

CURVES = {"calibration_curve", "decision_curve", "decision_curve_gain"}
NET_BENEFITS = {"net_benefit", "net_benefit_gain", "decision_curve", "decision_curve_gain"}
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
    thresholds = sorted(
        {key.at for key in evaluation.estimates if key.metric == "decision_curve" and key.at} | {*run.thresholds}
    )
    hidden = set()
    for prediction in run.predictions(horizon):
        values = prediction.values[slice(None) if rows is None else rows]
        for threshold, cells in zip(thresholds, _two_by_two(state, values, thresholds), strict=True):
            if run.privacy.is_small(*cells):
                hidden |= {Key(metric, prediction.name, threshold) for metric in FROM_TWO_BY_TWO}
    return hidden


def _two_by_two(state: Ints, values: Floats, thresholds: list[float]) -> Ints:
    """At each threshold, the controls and cases below it and at or above it."""
    cells = np.searchsorted(thresholds, values, side="right") * 2 + (state == CASE)
    below = np.cumsum(np.bincount(cells[state != LOST], minlength=2 * len(thresholds) + 2).reshape(-1, 2), axis=0)
    return np.hstack([below[:-1], below[-1] - below[:-1]])


def _rounded(benefit: Estimate, results: Results, horizon: float | None, group: str | None) -> Estimate:
    """With no one lost, net benefit is a sum of whole patients, and its digits would give a small cell away.
    Hiding it would leave a committee without an answer, so it is rounded, and its limits outwards."""
    flow, size = results.detail(Flow), results.get("n", None, horizon, group)
    if benefit.value is None or (flow and any(fate.lost.high for fate in flow.fates if fate.horizon == horizon)):
        return benefit
    step = float(f"{results.study.min_cell / ((size and size.value) or 100):.1g}")
    value, lower, upper = (
        None if number is None else round(whole(number / step) * step, 12)
        for number, whole in ((benefit.value, round), (benefit.lower, math.floor), (benefit.upper, math.ceil))
    )
    return Estimate(
        value, lower, upper, benefit.method, (f"Net benefit is rounded to the nearest {step:g} to hide a small count.")
    )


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
        if key.metric in NET_BENEFITS and key._replace(metric="flag_rate") in hidden:
            shown = _rounded(shown, results, horizon, group)
        if key.metric in CURVES and key.at is not None:
            curves[key.metric, key.model].append((key.at, shown))
        else:
            results.values[Address(key.metric, key.model, horizon, group, key.at)] = shown
    for (name, model), points in curves.items():
        results.add_curve(name, model, horizon, group, points)
