"""Risk tiers, given or learned on the development cohort, and what happened to the patients in each."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from ....validation.arrays import Ints
from ....validation.comparison.cutoffs import Cutoffs, tiers_of
from ....validation.comparison.incidence import gray_test
from ....validation.comparison.ordered_groups import log_rank, risk_trend
from ....validation.comparison.significance import Significance
from ....validation.curves import median_survival
from ....validation.estimate import Estimate, Key
from ....validation.evaluation import Evaluation, Prediction, evaluate
from ....validation.measures.decisions import Classification
from ....validation.measures.overall import ExpectedRisk, ObservedOverExpected, ObservedRisk
from ....validation.outcome import CASE, LOST
from ....validation.pooling import pool_tests
from ...comparisons.group_curves import at_risk_counts, risk_curve, rough_median, rough_test
from ...comparisons.small_counts import safe_cuts, sides_of
from ...comparisons.tiering import learned_cutoffs, tier_cutoffs
from ...privacy import SUPPRESSED
from ...results import Address, Results
from ...run import Run
from ..analysis import Analysis
from ..publishing import EVENTS, SIZE, hide_complements, publish

COLUMN = "risk tier"
TABLE_STEPS = 5
_NAMES = {2: ["Low", "High"], 3: ["Low", "Moderate", "High"], 4: ["Low", "Moderate", "High", "Very high"]}


@dataclass(frozen=True)
class Tier:
    """`at_risk` is the number still followed at each of the record's `times`, or None where it is suppressed."""

    name: str
    median_survival: Estimate | None
    at_risk: list[int | None]

    @property
    def group(self) -> str:
        return f"{COLUMN}={self.name}"


@dataclass(frozen=True)
class Tiers:
    """Tiers are set by the prediction at the leading horizon. `search` is what was found on the development cohort.

    `cutoffs` are on the model's own scale, from the lowest tier to the highest. `blurred` tiers border on a cut-off
    with few patients between it and a threshold.
    """

    cutoffs: tuple[float, ...]
    search: Cutoffs | None
    tiers: list[Tier]
    times: list[float]
    trend: Significance
    log_rank: Significance | None
    gray: Significance | None
    blurred: list[str]


def _tiers(run: Run, results: Results) -> Tiers | None:
    if not (cutoffs := tier_cutoffs(run)):
        return None
    names = _NAMES.get(len(cutoffs) + 1) or [f"Tier {number + 1}" for number in range(len(cutoffs) + 1)]
    blurred = [names[place] for place in _beside_narrow_bands(run, cutoffs)]
    withheld = [_publish_risks(run, results, cutoffs, names, horizon, blurred) for horizon in run.horizons]
    for horizon, hidden in zip(run.horizons, withheld, strict=True):
        if not any(run.predictions(time)[0].is_risk for time in (run.horizons[0], horizon)):
            _publish_flagging(run, results, cutoffs, horizon, withheld=bool(hidden or blurred))
    assigned = [_assigned(one, cutoffs) for one in run.imputations]
    end, tiers = max(run.study.horizon_times(), default=None), []
    times = [] if end is None else _round_times(end)
    for place, name in enumerate(names):
        tier = Tier(name, SUPPRESSED if run.outcome.kind == "survival" else None, [None] * len(times))
        if end is not None and name not in withheld[run.horizons.index(end)]:
            outcomes = [run.outcome.take(rows == place) for rows in assigned]
            curve = risk_curve(run.privacy, outcomes, run.study.horizon_times())
            tier = Tier(
                name,
                _median(run, cutoffs, place) if run.outcome.kind == "survival" else None,
                tier.at_risk if name in blurred else at_risk_counts(run.privacy, outcomes, np.array(times)),
            )
            curve = [(time, _blurred(risk)) for time, risk in curve] if name in blurred else curve
            results.add_curve("tier_risk", run.candidates[0].name, None, tier.group, curve)
        tiers.append(tier)
    trend = pool_tests([risk_trend(run.outcome, run.horizons[0], rows) for rows in assigned])
    rank = None if end is None else pool_tests([log_rank(run.outcome, rows, end) for rows in assigned])
    gray = pool_tests([gray_test(run.outcome, r, end) for r in assigned]) if run.outcome.kind == "competing" else None
    if any(withheld) or blurred:
        trend, rank, gray = rough_test(trend), rank and rough_test(rank), gray and rough_test(gray)
    own = tuple(map(run.study.turned, cutoffs))
    return Tiers(own, learned_cutoffs(run), _without_lone_gaps(tiers), times, trend, rank, gray, blurred)


def _beside_narrow_bands(run: Run, cutoffs: tuple[float, ...]) -> list[int]:
    """The tiers on either side of any cut-off whose counts, less those at a threshold, would leave a small one."""
    tiers, places = _assigned(run, cutoffs), set()
    for horizon in run.horizons:
        state, prediction = run.outcome.state_at(horizon), run.predictions(horizon)[0]
        for threshold, place in product(run.thresholds if prediction.is_risk else (), range(len(cutoffs))):
            between = state[(tiers > place) != (prediction.values >= threshold)]
            cases, lost = int((between == CASE).sum()), int((between == LOST).sum())
            if run.privacy.is_small(cases, len(between) - cases, len(between) - cases - lost):
                places |= {place, place + 1}
    return sorted(places)


def _blurred(estimate: Estimate) -> Estimate:
    """To two places, with limits rounded outwards: all its digits would give the counts back."""
    if estimate.value is None:
        return estimate
    places = 100 if estimate.value >= 0.05 else 1000
    lower = None if estimate.lower is None else math.floor(places * estimate.lower) / places
    upper = None if estimate.upper is None else math.ceil(places * estimate.upper) / places
    return Estimate(round(places * estimate.value) / places, lower, upper, estimate.method, estimate.reason)


def _assigned(run: Run, cutoffs: tuple[float, ...]) -> Ints:
    return tiers_of(run.predictions(run.horizons[0])[0].values, cutoffs)


def _tier_risk(run: Run, cutoffs: tuple[float, ...], place: int, horizon: float | None) -> Evaluation:
    rows = np.flatnonzero(_assigned(run, cutoffs) == place)
    found = run.evaluate(horizon, rows, models=slice(1), measures=[ObservedRisk, ExpectedRisk, ObservedOverExpected])
    return replace(found, influence={})


def _publish_risks(
    run: Run, results: Results, cutoffs: tuple[float, ...], names: list[str], horizon: float | None, blurred: list[str]
) -> set[str]:
    """Returns the tiers whose events are suppressed."""
    found, hidden, counts = {}, {}, {}
    for place, name in enumerate(names):
        found[name] = run.pool(partial(_tier_risk, cutoffs=cutoffs, place=place, horizon=horizon)).estimates
        rows, events = (round(found[name][key].value or 0) for key in (SIZE, EVENTS))
        # Patients change tier between imputations, so their counts are means.
        found[name] |= {SIZE: Estimate(float(rows)), EVENTS: Estimate(float(events))}
        hidden[name] = set(found[name]) if run.privacy.is_small(events, rows - events) else set()
        hidden[name] -= set() if run.privacy.is_small(rows) else {SIZE}
        counts[name] = (not events, rows)
    occupied = sorted((name for name in names if counts[name][1]), key=counts.__getitem__)
    hide_complements(hidden, [occupied], set(found[names[0]]))
    for name in names:
        shown = found[name]
        if name in blurred:
            shown = {key: SUPPRESSED if key in (SIZE, EVENTS) else _blurred(value) for key, value in shown.items()}
        publish(results, shown.items(), hidden[name], horizon, f"{COLUMN}={name}")
    return {name for name in names if EVENTS in hidden[name]}


def _publish_flagging(
    run: Run, results: Results, cutoffs: tuple[float, ...], horizon: float | None, *, withheld: bool
) -> None:
    """A score has no risk thresholds, so the rates of flagging are given at its cut-offs."""
    reviewed = run.predictions(run.horizons[0])[0]
    safe = len(safe_cuts(run.privacy, sides_of(run.outcome, horizon, reviewed.values), cutoffs)) == len(cutoffs)
    for place, cutoff in enumerate(cutoffs):
        found = run.pool(partial(_flagging, cutoffs=cutoffs, place=place, horizon=horizon))
        for metric in Classification.metrics:
            shown = found.get(metric, "", 0.5) if safe and not withheld else SUPPRESSED
            results.values[Address(metric, reviewed.name, horizon, None, run.study.turned(cutoff))] = shown


def _flagging(run: Run, cutoffs: tuple[float, ...], place: int, horizon: float | None) -> Evaluation:
    flags = [Prediction("", 1.0 * (_assigned(run, cutoffs) > place))]
    return evaluate(run.outcome, horizon, flags, thresholds=[0.5], resampling=run.resampling, measures=[Classification])


def _without_lone_gaps(tiers: list[Tier]) -> list[Tier]:
    """One number withheld at a time could be had from the cohort's total, so the smallest other goes too."""
    columns = [list(column) for column in zip(*(tier.at_risk for tier in tiers), strict=True)]
    for column in columns:
        if column.count(None) == 1 and (shown := [count for count in column if count]):
            column[column.index(min(shown))] = None
    return [replace(tier, at_risk=[column[place] for column in columns]) for place, tier in enumerate(tiers)]


def _median(run: Run, cutoffs: tuple[float, ...], place: int) -> Estimate:
    key = Key("median_survival")
    found = run.pool(lambda one: Evaluation({key: median_survival(one.outcome.take(_assigned(one, cutoffs) == place))}))
    return rough_median(found.estimates[key])


def _round_times(end: float) -> list[float]:
    magnitude = 10 ** math.floor(math.log10(end / TABLE_STEPS))
    step = next(m * magnitude for m in (1, 2, 5, 10) if end / (m * magnitude) < TABLE_STEPS + 2)
    return np.round(np.arange(0, end * (1 + 1e-9), step), 10).astype(float).tolist()


ANALYSIS = Analysis("tiers", 44, "Forming risk tiers", _tiers)
