"""Proportional hazards, the shape of each predictor's effect, and the outcome by predictor level, in this cohort."""

from dataclasses import dataclass, field

import numpy as np

from ....validation.arrays import Flags, Floats
from ....validation.comparison.ordered_groups import log_rank
from ....validation.comparison.significance import Significance, untestable
from ....validation.curves import median_survival
from ....validation.estimate import Estimate
from ....validation.evaluation import evaluate
from ....validation.measures.calibration import link
from ....validation.measures.overall import ObservedRisk
from ....validation.outcome import CASE, Outcome, Window
from ....validation.regression.hazards import (
    FEWEST_EVENTS_IN_PERIOD,
    AcceleratedFit,
    accelerated_failure,
    fits_by_period,
    period_ends,
    schoenfeld_tests,
)
from ....validation.regression.inference import fit_window, independent_columns, ratios
from ....validation.regression.shapes import Shape, ordinal_shape, spline_shape
from ...assumptions.predictors import Predictor, fewest_in_level, predictor_of, tested_columns
from ...comparisons.group_curves import risk_curve, rough_median
from ...privacy import Count
from ...results import Results
from ...run import Run
from ..analysis import Analysis

FEWEST_EVENTS = 20
SPLINE_POINTS = 40
MOST_AFT_ROWS = 20_000


@dataclass(frozen=True)
class Effect:
    """One coefficient as a ratio: of a `level` against the first, or per `unit`."""

    predictor: str
    level: str | None
    reference: str | None
    unit: float
    ratio: Estimate
    by_period: list[Estimate]


@dataclass(frozen=True)
class Fitted:
    """A regression on this cohort. `proportional` holds each predictor's Schoenfeld test, and `overall` theirs
    together; a binary outcome has neither."""

    effects: list[Effect]
    proportional: dict[str, Significance] = field(default_factory=dict)
    overall: Significance | None = None


@dataclass(frozen=True)
class Spline:
    predictor: str
    points: list[float]
    reference: float
    shape: Shape


@dataclass(frozen=True)
class Levels:
    """By level: the risk at the horizon and the median survival. An ordinal predictor also has `as_categories`."""

    predictor: str
    levels: list[str]
    risks: list[Estimate]
    medians: list[Estimate]
    log_rank: Significance | None
    as_categories: Shape | None


@dataclass(frozen=True)
class Assumptions:
    """On the `rows` with every predictor recorded, and follow-up cut at `horizon`. `prediction` regresses on the
    model's prediction alone, and `predictors` on all of them together."""

    rows: Count
    horizon: float | None
    obstacle: str | None = None
    left_out: list[str] = field(default_factory=list)
    period_ends: list[float] = field(default_factory=list)
    prediction: Fitted | None = None
    predictors: Fitted | None = None
    accelerated: AcceleratedFit | None = None
    splines: list[Spline] = field(default_factory=list)
    levels: list[Levels] = field(default_factory=list)


def _assumptions(run: Run, results: Results) -> Assumptions | None:
    if not (run.study.assumptions or run.study.predictors):
        return None
    columns, horizon = tested_columns(run), max(run.study.horizon_times(), default=None)
    recorded: Flags = np.all([np.ones(len(run.outcome), bool), *(c.notna() for c in columns.values())], axis=0)
    # One imputation of a prediction, made with the outcome, would make its tests too sure.
    recorded[run.completion.gaps[0].rows] = False
    shown = run.privacy.parts([int(recorded.sum()), int((~recorded).sum())])[0]
    window = run.outcome.take(recorded).at(horizon)
    if min(window.case.sum(), (~window.case).sum()) < (fewest := max(FEWEST_EVENTS, run.privacy.min_cell)):
        return Assumptions(
            shown,
            horizon,
            f"They need {fewest} patients with the event and {fewest} without, who have no predictor missing.",
        )
    # From here on, every array is in the window's order.
    rows = np.flatnonzero(recorded)[window.order]
    found = (predictor_of(name, c.iloc[rows], window.case, fewest_in_level(run)) for name, c in columns.items())
    predictors = _separable([predictor for predictor in found if predictor])
    fewest_in_period = max(FEWEST_EVENTS_IN_PERIOD, 2 * run.privacy.min_cell)
    ends = [] if horizon is None else period_ends(window, fewest_in_period)
    ends[-1:] = [horizon] if ends and horizon else []
    linked = _linked_prediction(run, rows)
    return Assumptions(
        rows=shown,
        horizon=horizon,
        left_out=[name for name in columns if name not in [predictor.name for predictor in predictors]],
        period_ends=ends,
        prediction=_fitted(window, [linked], ends) if horizon and np.ptp(linked.values) else None,
        predictors=_fitted(window, predictors, ends) if predictors else None,
        accelerated=_accelerated(run, window, predictors) if window.kind == "survival" and predictors else None,
        splines=[spline for p in predictors if p.kind == "continuous" and (spline := _spline(window, p, predictors))],
        levels=[_levels(run, results, run.outcome.take(rows), window, p, predictors) for p in predictors if p.levels],
    )


def _design(predictors: list[Predictor], rows: int) -> Floats:
    return np.hstack([np.empty((rows, 0)), *(predictor.columns() for predictor in predictors)])


def _separable(predictors: list[Predictor]) -> list[Predictor]:
    """Without those that earlier ones determine."""
    if not predictors:
        return []
    owners = np.repeat(np.arange(len(predictors)), [predictor.columns().shape[1] for predictor in predictors])
    determined = np.delete(owners, independent_columns(_design(predictors, len(predictors[0].values))))
    return [predictor for place, predictor in enumerate(predictors) if place not in determined]


def _linked_prediction(run: Run, rows: Floats) -> Predictor:
    prediction = run.predictions(run.horizons[0])[0]
    values = prediction.values[rows]
    values = link(values, run.outcome.kind) if prediction.is_risk else run.study.turned(1) * values
    # As an ordinal, a linked risk is taken per unit, which makes its coefficient the calibration slope.
    return Predictor(prediction.name, "ordinal" if prediction.is_risk else "continuous", values, rows[:0], [])


def _fitted(window: Window, predictors: list[Predictor], ends: list[float]) -> Fitted:
    x = _design(predictors, len(window))
    terms = [(p, level) for p in predictors for level in (p.levels[1:] if p.kind == "category" else [None])]
    steps = np.diag([predictor.unit() for predictor, _ in terms])
    fit = fit_window(window, x)
    columns = zip(
        terms, ratios(fit, steps), *(ratios(one, steps) for one in fits_by_period(window, x, ends)), strict=True
    )
    effects = [
        Effect(p.name, level, p.levels[0] if level else None, p.unit(), ratio, by_period)
        for (p, level), ratio, *by_period in columns
    ]
    if window.kind == "binary":
        return Fitted(effects)
    own = [np.flatnonzero([owner is predictor for owner, _ in terms]) for predictor in predictors]
    tests = [untestable("It needs a Cox model that converges, and events at several times.")] * (len(own) + 1)
    if fit.converged and np.ptp(window.time[window.case]):
        tests = schoenfeld_tests(window, x, fit, [*own, range(len(terms))])
    return Fitted(effects, {p.name: test for p, test in zip(predictors, tests, strict=False)}, tests[-1])


def _accelerated(run: Run, window: Window, predictors: list[Predictor]) -> AcceleratedFit | None:
    """In a large cohort, on a random sample, whose limits are wider than the whole cohort's would be."""
    kept = np.random.default_rng(run.study.seed).permutation(len(window)) < MOST_AFT_ROWS
    x = _design(predictors, len(window))[kept]
    if not np.ptp(x, axis=0).all() or (window.state[kept] == CASE).sum() < FEWEST_EVENTS:
        return None
    units = np.concatenate([np.full(p.columns().shape[1], p.unit()) for p in predictors])
    return accelerated_failure(window.take(kept), x, units)


def _others(predictor: Predictor, predictors: list[Predictor]) -> Floats:
    return _design([other for other in predictors if other is not predictor], len(predictor.values))


def _spline(window: Window, predictor: Predictor, predictors: list[Predictor]) -> Spline | None:
    """Drawn over the central 95% of the values, so that no end is one patient's."""
    low, middle, high = (float(f"{value:.3g}") for value in np.quantile(predictor.values, [0.025, 0.5, 0.975]))
    points = np.unique(np.append(np.linspace(low, high, SPLINE_POINTS), middle))
    shape = spline_shape(window, predictor.values, _others(predictor, predictors), points, middle)
    return shape and Spline(predictor.name, points.tolist(), middle, shape)


def _levels(
    run: Run, results: Results, outcome: Outcome, window: Window, predictor: Predictor, predictors: list[Predictor]
) -> Levels:
    horizon = max(run.study.horizon_times(), default=None)
    risks, medians = [], []
    for code, level in enumerate(predictor.levels):
        own = outcome.take(predictor.codes == code)
        found = evaluate(own, horizon, [], resampling=run.resampling, measures=[ObservedRisk])
        risks.append(found.get("observed_risk"))
        if horizon is not None:
            curve = risk_curve(run.privacy, [own], run.study.horizon_times())
            results.add_curve("risk_by_level", None, horizon, f"{predictor.name}={level}", curve)
        if outcome.kind == "survival":
            medians.append(rough_median(median_survival(own)))
    test = None if horizon is None else log_rank(outcome, predictor.codes, horizon)
    ordinal = predictor.kind == "ordinal"
    shape = ordinal_shape(window, predictor.values, _others(predictor, predictors)) if ordinal else None
    return Levels(predictor.name, predictor.levels, risks, medians, test, shape)


ANALYSIS = Analysis("assumptions", 70, "Testing assumptions", _assumptions)
