"""ROC curves, AUC over time, risk distributions and observed risk by tenth of prediction."""

from collections import defaultdict

import numpy as np

from ....validation.contrasts import paired_difference
from ....validation.curves import shares_below
from ....validation.estimate import Estimate, Key
from ....validation.evaluation import Prediction
from ....validation.measures.auc import Auc
from ....validation.measures.overall import ObservedRisk
from ...comparisons.comparator import simple_comparator
from ...comparisons.cuts import shared_cuts
from ...comparisons.small_counts import safe_cuts, sides_of
from ...privacy import SUPPRESSED
from ...results import Results
from ...run import Run
from ..analysis import Analysis
from ..publishing import outcome_counts

TIME_POINTS = 10
HISTOGRAM_BINS = 20
# Events per group, on average, below which grouped points are mostly noise.
EVENTS_PER_POINT = 10


def _curves(run: Run, results: Results) -> None:
    for horizon in run.horizons:
        if results.get("events", None, horizon) == SUPPRESSED or not run.outcome.at(horizon).control.any():
            continue
        predictions = (*run.predictions(horizon), *simple_comparator(run, horizon))
        cuts = [shared_cuts(run, horizon, prediction) for prediction in predictions]
        for prediction, own in zip(predictions, cuts, strict=True):
            _roc(run, results, horizon, prediction, own)
        _distributions(run, results, horizon, predictions[0], cuts[0])
        groups = int(np.clip(min(outcome_counts(run, horizon)) // EVENTS_PER_POINT, 3, 10))
        _grouped(run, results, horizon, predictions[0], cuts[0], groups)
    if horizons := run.study.horizon_times():
        _auc_over_time(run, results, max(horizons))


def _roc(run: Run, results: Results, horizon: float | None, prediction: Prediction, cuts: list[float]) -> None:
    sensitivity, false_alarms = 1 - shares_below(run.outcome, horizon, prediction.values, [-np.inf, *cuts])[:, ::-1]
    points = dict.fromkeys(zip(false_alarms, map(Estimate, sensitivity), strict=True))
    results.add_curve("roc", prediction.name, horizon, None, points)


def _distributions(
    run: Run, results: Results, horizon: float | None, prediction: Prediction, cuts: list[float]
) -> None:
    """Values beyond the edges join the outer bars. Where an edge would reveal a small count, the patients between
    the cuts on either side of it are spread evenly, so that the area is kept and nothing reads as zero."""
    low, high = (float(f"{end:.2g}") for end in np.quantile(prediction.values, [0.005, 0.995]))
    if not low < high:
        low, high = np.quantile(prediction.values, [0.005, 0.995]) + np.array([-0.005, 0.005])
    edges = np.linspace(0 if prediction.is_risk else low, high, HISTOGRAM_BINS + 1)
    for place, side in enumerate(sides_of(run.outcome, horizon, prediction.values)):
        inner = [cut for cut in safe_cuts(run.privacy, [side], [*cuts, *edges[1:-1]]) if edges[0] < cut < edges[-1]]
        below = shares_below(run.outcome, horizon, prediction.values, inner)[place]
        bars = np.diff(np.interp(edges, [edges[0], *inner, edges[-1]], [0, *below]))
        points = zip((edges[:-1] + edges[1:]) / 2, map(Estimate, bars), strict=True)
        results.add_curve(
            ("distribution_cases", "distribution_controls")[place], prediction.name, horizon, None, points
        )


def _grouped(
    run: Run, results: Results, horizon: float | None, prediction: Prediction, cuts: list[float], most: int
) -> None:
    """Groups of about equal size, each made of whole bands between the cuts."""
    bands = np.searchsorted(cuts, prediction.values, side="right")
    sizes = np.bincount(bands)
    group = ((np.cumsum(sizes) - sizes / 2) * most // len(bands))[bands]
    points = []
    for rows in (np.flatnonzero(group == number) for number in range(most)):
        if len(rows):
            found = run.evaluate(horizon, rows, models=slice(0), measures=[ObservedRisk])
            mean = float(np.average(prediction.values[rows], weights=run.outcome.weight[rows]))
            points.append((mean, found.get("observed_risk")))
    results.add_curve("grouped_risk", prediction.name, horizon, None, points)


def follow_up_times(run: Run, end: float) -> list[float]:
    """Even steps up to the end, and the horizons among them, wherever enough patients have and lack the event."""
    steps = (float(f"{end * step / TIME_POINTS:.12g}") for step in range(1, TIME_POINTS))
    times = sorted({*steps, *(horizon for horizon in run.study.horizon_times() if horizon <= end)})
    return [time for time in times if min(outcome_counts(run, time)) >= max(run.privacy.min_cell, 2)]


def _auc_over_time(run: Run, results: Results, end: float) -> None:
    reviewed, *others = (model.name for model in results.models)
    points: dict[str, list[tuple[float, Estimate]]] = defaultdict(list)
    for time in follow_up_times(run, end):
        found = run.evaluate(time, measures=[Auc], extra=simple_comparator(run, time))
        for name in (reviewed, *others):
            points[name].append((time, found.get("auc", name)))
        for name in others:
            points[f"{reviewed}-{name}"].append(
                (time, paired_difference(found, Key("auc", reviewed), Key("auc", name)))
            )
    for name, line in points.items():
        results.add_curve("auc_over_time", name, None, None, line)


ANALYSIS = Analysis("curves", 35, "Drawing curves", _curves)
