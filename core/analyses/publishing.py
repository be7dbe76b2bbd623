"""Moves an evaluation into the results, hiding whatever would reveal a small count."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...validation.arrays import Ints
from ...validation.estimate import Estimate, Key
from ...validation.evaluation import Evaluation, Prediction
from ...validation.outcome import CASE, LOST
from ..comparisons.small_counts import safe_cuts, sides_of
from ..privacy import SUPPRESSED
from ..results import Address, Results
from ..run import Run

CURVES = {"calibration_curve", "decision_curve", "decision_curve_gain"}
NET_BENEFITS = {"net_benefit", "net_benefit_gain", "decision_curve", "decision_curve_gain"}
FROM_TWO_BY_TWO = {"sensitivity", "specificity", "ppv", "npv", "flag_rate"}
FROM_EVENT_COUNT = {"events", "observed_risk", "oe_ratio", "brier_scaled", "net_benefit_all", "net_benefit_gain"}
FROM_EVENT_COUNT |= FROM_TWO_BY_TWO | {"decision_curve", "decision_curve_gain"}
SIZE, EVENTS = Key("n"), Key("events")
# Net benefit gives the event count away where everyone is flagged, and the calibration fits nearly do.
_GIVE_EVENTS = FROM_EVENT_COUNT | {"net_benefit", "calibration_intercept", "calibration_curve"}
_ROUNDED = "Net benefit is rounded to the nearest"


def outcome_counts(run: Run, horizon: float | None, rows: Ints | None = None) -> tuple[int, int]:
    """Patients with the event by the horizon, and all the others. A patient with several rows counts once."""
    outcome = run.outcome if rows is None else run.outcome.take(rows)
    case = outcome.state_at(horizon) == CASE
    if outcome.independent:
        return int(case.sum()), int((~case).sum())
    return len(np.unique(outcome.patient[case])), len(np.unique(outcome.patient[~case]))


def hidden_keys(
    run: Run, evaluation: Evaluation, horizon: float | None, rows: Ints | None = None, extra: Sequence[Prediction] = ()
) -> set[Key]:
    """What these rows cannot show: everything when few did or did not have the event, else rates from small cells.

    Where only a few patients lie between two horizons or two thresholds, the one listed later gives way.
    """
    events, others = outcome_counts(run, horizon, rows)
    if run.privacy.is_small(events, others):
        return set(evaluation.estimates) - (set() if run.privacy.is_small(events + others) else {SIZE})
    hidden, evaluated = set(), {key.model for key in evaluation.estimates}
    earlier = run.horizons[: run.horizons.index(horizon)]
    if run.privacy.is_small(*(abs(events - outcome_counts(run, other, rows)[0]) for other in earlier)):
        hidden = {key for key in evaluation.estimates if key.metric in FROM_EVENT_COUNT}
    for prediction in (*run.predictions(horizon), *extra):
        if prediction.is_risk and prediction.name in evaluated:
            safe = safe_cuts(run.privacy, sides_of(run.outcome, horizon, prediction.values, rows), run.thresholds)
            unsafe = set(run.thresholds) - set(safe)
            hidden |= {Key(metric, prediction.name, threshold) for metric in FROM_TWO_BY_TWO for threshold in unsafe}
    return hidden


def hide_complements(hidden: Mapping[str, set[Key]], sums: Sequence[Sequence[str]], keys: set[Key]) -> None:
    """Hide more, until no sum has exactly one unknown.

    Each sum lists groups whose counts are tied by addition, in the order in which to give them up.
    """
    with_events = {key for key in keys if key.metric in _GIVE_EVENTS}
    implied = {SIZE: with_events | {SIZE}, EVENTS: with_events}
    changed = True
    while changed:
        changed = False
        for key in [SIZE, EVENTS, *(key for key in with_events if key.metric in FROM_EVENT_COUNT)]:
            for groups in sums:
                shown = [name for name in groups if key not in hidden[name]]
                if shown and len(shown) == len(groups) - 1:
                    hidden[shown[0]].update(implied.get(key, ()), [key])
                    changed = True


def many_lost(run: Run, horizon: float | None, rows: Ints | None = None) -> bool:
    """Otherwise net benefit is a sum of whole patients, or nearly, and its digits would give a small cell away.
    Hiding it would leave a committee without an answer, so it is rounded."""
    lost = run.outcome.state_at(horizon) == LOST
    return int((lost if rows is None else lost[rows]).sum()) >= max(run.privacy.min_cell, 1)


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
    error = benefit.standard_error and float(f"{benefit.standard_error:.2g}")
    return Estimate(value, lower, upper, benefit.method, f"{_ROUNDED} {step:g} to hide a small count.", error)


def with_benefit_rounded(
    run: Run, evaluation: Evaluation, horizon: float | None, rows: Ints | None = None
) -> Evaluation:
    """For a table that does not pass through `publish`, and would otherwise repeat its net benefit in full."""
    if many_lost(run, horizon, rows):
        return evaluation
    hidden, step = hidden_keys(run, evaluation, horizon, rows), _step(run.privacy.min_cell, evaluation.get("n"))
    rounded = {key: _rounded(found, step) for key, found in evaluation.estimates.items() if _reveals(key, hidden)}
    return replace(evaluation, estimates=evaluation.estimates | rounded)


def _reveals(key: Key, hidden: set[Key]) -> bool:
    return key.metric in NET_BENEFITS and key._replace(metric="flag_rate") in hidden


def difference_as_published(results: Results, difference: Estimate, first: Address, second: Address) -> Estimate:
    """Where either of two net benefits was rounded, their exact difference would undo that."""
    steps = [
        _step(results.study.min_cell, results.get("n", None, side.horizon, side.group))
        for side in (first, second)
        if (results.values[side].reason or "").startswith(_ROUNDED)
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
    *,
    many_lost: bool = False,
) -> None:
    """File each estimate under `values`, or as a point of its curve."""
    curves: dict[tuple[str, str | None], list[tuple[float, Estimate]]] = defaultdict(list)
    for key, estimate in estimates:
        shown = SUPPRESSED if key in hidden else estimate
        if _reveals(key, hidden) and not many_lost:
            shown = _rounded(shown, _step(results.study.min_cell, results.get("n", None, horizon, group)))
        if key.metric in CURVES and key.at is not None:
            curves[key.metric, key.model].append((key.at, shown))
        else:
            results.values[Address(key.metric, key.model, horizon, group, key.at)] = shown
    for (name, model), points in curves.items():
        results.add_curve(name, model, horizon, group, points)
