"""ROC curves, AUC over time, risk distributions and observed risk by tenth of prediction."""

from collections import defaultdict

import numpy as np

from ....validation.contrasts import paired_difference
from ....validation.curves import distribution, quantile_bins, roc_curve
from ....validation.estimate import Estimate, Key
from ....validation.evaluation import Prediction
from ....validation.measures.auc import Auc
from ....validation.measures.overall import ObservedRisk
from ...comparisons.comparator import simple_comparator
from ...comparisons.small_counts import merged_ends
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
        events, others = outcome_counts(run, horizon)
        if run.privacy.is_small(events, others) or not run.outcome.at(horizon).control.any():
            continue
        for prediction in (*run.predictions(horizon), *simple_comparator(run, horizon)):
            points = int(np.clip(len(run.outcome) // max(run.privacy.min_cell, 5), 2, 100))
            roc = roc_curve(run.outcome, horizon, prediction.values, points)
            line = zip(roc.false_positive_rate, map(Estimate, roc.sensitivity.round(3)), strict=True)
            results.add_curve("roc", prediction.name, horizon, None, line)
        reviewed = run.predictions(horizon)[0]
        _distributions(run, results, horizon, reviewed)
        _grouped(run, results, horizon, reviewed, int(np.clip(min(events, others) // EVENTS_PER_POINT, 3, 10)))
    if horizons := run.study.horizon_times():
        _auc_over_time(run, results, max(horizons))


def _distributions(run: Run, results: Results, horizon: float | None, prediction: Prediction) -> None:
    low, high = (float(f"{end:.2g}") for end in np.quantile(prediction.values, [0.005, 0.995]))
    if not low < high:
        low, high = np.quantile(prediction.values, [0.005, 0.995]) + np.array([-0.005, 0.005])
    edges = np.linspace(0 if prediction.is_risk else low, high, HISTOGRAM_BINS + 1)
    found = distribution(run.outcome, horizon, prediction.values, edges)
    middles = (edges[:-1] + edges[1:]) / 2
    for name, shares, counts in (
        ("cases", found.case_share, found.cases),
        ("controls", found.control_share, found.controls),
    ):
        # Neighbours of a bin with a small count share its height, so that the area is kept and nothing reads as zero.
        runs = np.split(shares, merged_ends(run.privacy, counts[:, None])[:-1])
        shown = [float(merged.mean()) for merged in runs for _ in merged]
        results.add_curve(
            f"distribution_{name}", prediction.name, horizon, None, zip(middles, map(Estimate, shown), strict=True)
        )


def _grouped(run: Run, results: Results, horizon: float | None, prediction: Prediction, most: int) -> None:
    """Neighbouring groups are merged until none has a small count, so that no point need be hidden."""
    bins = quantile_bins(prediction.values, most)
    groups: list[np.ndarray] = []
    for number in range(bins.max() + 1):
        groups.append(np.flatnonzero(bins == number))
        while len(groups) > 1 and any(
            run.privacy.is_small(*outcome_counts(run, horizon, rows))
            for rows in groups[-2 : None if number == bins.max() else -1]
        ):
            groups[-2:] = [np.concatenate(groups[-2:])]
    points = [
        (float(prediction.values[rows].mean()), run.evaluate(horizon, rows, models=slice(0), measures=[ObservedRisk]))
        for rows in groups
    ]
    results.add_curve("grouped_risk", prediction.name, horizon, None, [(x, e.get("observed_risk")) for x, e in points])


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
