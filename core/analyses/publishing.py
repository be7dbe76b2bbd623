"""Moves an evaluation into the results, hiding whatever would reveal a small count."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ...validation.arrays import Floats, Ints
from ...validation.estimate import Estimate, Key
from ...validation.evaluation import Evaluation
from ...validation.outcome import CASE, COMPETING, LOST, Outcome
from ..privacy import SUPPRESSED
from ..results import Address, Results
from ..run import Run
from .patients.flow import Flow

CURVES = {"calibration_curve", "decision_curve", "decision_curve_gain"}
NET_BENEFITS = {"net_benefit", "net_benefit_gain", "decision_curve", "decision_curve_gain"}
FROM_TWO_BY_TWO = {"sensitivity", "specificity", "ppv", "npv", "flag_rate"}
FROM_EVENT_COUNT = {"events", "observed_risk", "oe_ratio", "brier_scaled", "net_benefit_all", "net_benefit_gain"}
FROM_EVENT_COUNT |= FROM_TWO_BY_TWO | {"decision_curve", "decision_curve_gain"}


def outcome_counts(run: Run, horizon: float | None, rows: Ints | None = None) -> tuple[int, int]:
    """Patients with the event by the horizon, and all the others. A patient with several rows counts once."""
    outcome = run.outcome if rows is None else run.outcome.take(rows)
    case = outcome.state_at(horizon) == CASE
    if outcome.independent:
        return int(case.sum()), int((~case).sum())
    return len(np.unique(outcome.patient[case])), len(np.unique(outcome.patient[~case]))


def hidden_keys(run: Run, evaluation: Evaluation, horizon: float | None, rows: Ints | None = None) -> set[Key]:
    """What these rows cannot show: everything when few did or did not have the event, else rates from small cells.

    Where only a few patients lie between two horizons or two thresholds, the one listed later gives way.
    """
    events, others = outcome_counts(run, horizon, rows)
    if run.privacy.is_small(events, others):
        return set(evaluation.estimates) - (set() if run.privacy.is_small(events + others) else {Key("n")})
    outcome = run.outcome if rows is None else run.outcome.take(rows)
    state, on_curve = outcome.state_at(horizon), {k.at for k in evaluation.estimates if k.metric == "decision_curve"}
    thresholds = sorted(threshold for threshold in {*on_curve, *run.thresholds} if threshold)
    hidden = set()
    if horizon in run.horizons:
        earlier = run.horizons[: run.horizons.index(horizon)]
        if run.privacy.is_small(*(abs(events - outcome_counts(run, other, rows)[0]) for other in earlier)):
            hidden = {key for key in evaluation.estimates if key.metric in FROM_EVENT_COUNT}
    for prediction in run.predictions(horizon):
        values = prediction.values if rows is None else prediction.values[rows]
        sides = [
            _split_by(thresholds, values[side], outcome.take(side)) for side in (state == CASE, state >= COMPETING)
        ]
        tables, shown = dict(zip(thresholds, np.hstack(sides), strict=True)), []
        for threshold in dict.fromkeys([*run.thresholds, *thresholds]):
            chosen, cells = threshold in run.thresholds, tables.get(threshold, np.zeros(4))
            between = [band for other in shown for band in np.abs(cells - other)] if chosen else []
            if run.privacy.is_small(*cells, *between):
                hidden |= {Key(metric, prediction.name, threshold) for metric in FROM_TWO_BY_TWO}
            elif chosen:
                shown.append(cells)
    return hidden


def _split_by(thresholds: list[float], values: Floats, outcome: Outcome) -> Ints:
    """At each threshold, the patients with a row below it, and those with a row at or above it."""
    lowest = highest = np.sort(values)
    if not outcome.independent:
        by_patient = pd.Series(values).groupby(outcome.patient)
        lowest, highest = np.sort(by_patient.min()), np.sort(by_patient.max())
    return np.column_stack([np.searchsorted(lowest, thresholds), len(highest) - np.searchsorted(highest, thresholds)])


def _rounding_step(results: Results, horizon: float | None, group: str | None) -> float:
    """With no one lost, net benefit is a sum of whole patients, and its digits would give a small cell away.
    Hiding it would leave a committee without an answer, so it is rounded. The step is 0 where it need not be."""
    flow, size = results.detail(Flow), results.get("n", None, horizon, group)
    if flow and any(fate.lost.high for fate in flow.fates if fate.horizon == horizon):
        return 0.0
    return _step(results.study.min_cell, size)


def _step(min_cell: int, size: Estimate | None) -> float:
    return float(f"{min_cell / ((size and size.value) or 100):.1g}")


def _rounded(benefit: Estimate, step: float) -> Estimate:
    """Limits are rounded outwards. A rough standard error stays, or its site would drop out of the pooled result."""
    if benefit.value is None or not step:
        return benefit
    value, lower, upper = (
        None if number is None else round(whole(number / step) * step, 12)
        for number, whole in ((benefit.value, round), (benefit.lower, math.floor), (benefit.upper, math.ceil))
    )
    reason = f"Net benefit is rounded to the nearest {step:g} to hide a small count."
    error = benefit.standard_error and float(f"{benefit.standard_error:.2g}")
    return Estimate(value, lower, upper, benefit.method, reason, error)


def with_benefit_rounded(
    run: Run, evaluation: Evaluation, horizon: float | None, rows: Ints | None = None
) -> Evaluation:
    """For a table that does not pass through `publish`, and would otherwise repeat its net benefit in full."""
    state = run.outcome.state_at(horizon)
    if ((state if rows is None else state[rows]) == LOST).any():
        return evaluation
    hidden, step = hidden_keys(run, evaluation, horizon, rows), _step(run.privacy.min_cell, evaluation.get("n"))
    rounded = {key: _rounded(found, step) for key, found in evaluation.estimates.items() if _reveals(key, hidden)}
    return replace(evaluation, estimates=evaluation.estimates | rounded)


def _reveals(key: Key, hidden: set[Key]) -> bool:
    return key.metric in NET_BENEFITS and key._replace(metric="flag_rate") in hidden


def difference_as_published(results: Results, difference: Estimate, first: Address, second: Address) -> Estimate:
    """Where either of two net benefits was rounded, their exact difference would undo that."""
    steps = [
        _rounding_step(results, side.horizon, side.group)
        for side in (first, second)
        if side.metric in NET_BENEFITS and results.values.get(side._replace(metric="flag_rate")) == SUPPRESSED
    ]
    a, b = (results.values[side].value for side in (first, second))
    if not any(steps) or a is None or b is None or difference.value is None:
        return difference
    found, value = _rounded(difference, max(steps)), round(a - b, 12)
    if found.lower is not None and found.upper is not None:
        found = replace(found, lower=min(found.lower, value), upper=max(found.upper, value))
    return replace(found, value=value, reason="It is a difference of net benefits rounded to hide a small count.")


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
        if _reveals(key, hidden):
            shown = _rounded(shown, _rounding_step(results, horizon, group))
        if key.metric in CURVES and key.at is not None:
            curves[key.metric, key.model].append((key.at, shown))
        else:
            results.values[Address(key.metric, key.model, horizon, group, key.at)] = shown
    for (name, model), points in curves.items():
        results.add_curve(name, model, horizon, group, points)
