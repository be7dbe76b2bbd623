"""Measures that papers often lead with, for setting this cohort beside them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ....validation.arrays import Floats
from ....validation.comparison.agreement import CELLS, RATES, Agreement
from ....validation.comparison.cutoffs import youden_cutoff
from ....validation.comparison.over_time import ResampledAuc, ResampledBrier, average, event_weights, span_weights
from ....validation.estimate import Estimate, Key, not_estimable, percentile
from ....validation.evaluation import Evaluation
from ...comparisons.comparator import NAME, simple_comparator
from ...comparisons.cuts import shared_cuts, youden_cutoffs
from ...comparisons.small_counts import safe_times
from ...privacy import SUPPRESSED
from ...results import Address, Results
from ...run import Run
from ..analysis import Analysis
from ..publishing import outcome_counts
from .curves import follow_up_times

MOST_BRIER_TIMES = 20


@dataclass(frozen=True)
class Span:
    """The times over which a measure was averaged."""

    metric: str
    times: list[float]


@dataclass(frozen=True)
class PaperMeasures:
    """`threshold` is the one at which accuracy is followed over time."""

    spans: list[Span]
    threshold: float | None = None


def _paper_measures(run: Run, results: Results) -> PaperMeasures | None:
    if not run.study.paper_measures:
        return None
    for horizon in run.horizons:
        _agreement(run, results, horizon)
    if (end := run.horizons[0]) is None or run.privacy.is_small(*outcome_counts(run, end)):
        return PaperMeasures([])
    spans = [Span("auc_mean", follow_up_times(run, end)), Span("brier_integrated", _risk_times(run, end))]
    for span in spans:
        _average(run, results, span, end)
    return PaperMeasures(spans, _over_time(run, results, end))


def _over_time(run: Run, results: Results, end: float) -> float | None:
    """Patients are flagged once, by the prediction for the horizon, and judged on the outcome at each earlier time.

    Gives the threshold: the leading one, or Youden's for a model that only ranks.
    """
    reviewed = run.predictions(end)[0]
    youden = results.get("youden_threshold", reviewed.name, end)
    threshold = run.thresholds[0] if reviewed.is_risk else youden and youden.value
    if threshold is None or results.get("accuracy", reviewed.name, end, at=threshold) in (None, SUPPRESSED):
        return None
    flagged = reviewed.values >= threshold
    points: dict[str, list[tuple[float, Estimate]]] = defaultdict(list)
    for time in safe_times(run.privacy, run.outcome, [flagged, ~flagged], [end, *follow_up_times(run, end)]):
        found = run.pool(partial(_agreement_at, time=time, end=end, threshold=threshold))
        for metric in RATES:
            points[metric].append((time, found.get(metric, reviewed.name, threshold)))
        if best := youden_cutoff(run.outcome, reviewed.values, time):
            points["youden_threshold"].append((time, Estimate(float(f"{best.values[0]:.3g}"))))
    for metric, line in points.items():
        results.add_curve(f"{metric}_over_time", reviewed.name, end, None, line)
    return threshold


def _agreement_at(run: Run, time: float, end: float, threshold: float) -> Evaluation:
    flagging = [replace(run.predictions(end)[0], is_risk=False)]
    return run.evaluate(time, models=slice(0), extra=flagging, measures=[Agreement], curve_thresholds=[threshold])


def _agreement(run: Run, results: Results, horizon: float | None) -> None:
    """At the chosen thresholds and at Youden's, which is withheld if few patients lie between it and another."""
    reviewed = run.predictions(horizon)[0]
    chosen = run.thresholds if reviewed.is_risk else []
    youden = None if run.privacy.is_small(*outcome_counts(run, horizon)) else youden_cutoffs(run)[horizon]
    thresholds = list(dict.fromkeys([*chosen, *(youden.values if youden else ())]))
    best = Estimate(youden.values[0]) if youden else not_estimable("The patients cannot be split.")
    results.values[Address("youden_threshold", reviewed.name, horizon)] = best
    found = run.evaluate(horizon, models=slice(1), measures=[Agreement], curve_thresholds=thresholds)
    safe = shared_cuts(run, horizon, reviewed)
    for threshold in thresholds:
        for metric in (*RATES, *CELLS):
            estimate = found.get(metric, reviewed.name, threshold) if threshold in safe else SUPPRESSED
            if metric in CELLS and estimate.value is not None:
                estimate = Estimate(float(round(estimate.value * len(run.outcome))))
            results.values[Address(metric, reviewed.name, horizon, None, threshold)] = estimate


def _risk_times(run: Run, end: float) -> list[float]:
    """Up to the horizon, the times for which the model under review has a risk: a baseline is never interpolated."""
    candidate, unit = run.candidates[0], run.study.time_unit or "days"
    own = [time.to(unit) for time in candidate.model.times if not time.matches(run.study.duration(end))]
    times = sorted(time for time in [*own, end] if time <= end and candidate.has_risk(run.study.duration(time)))
    if len(times) <= MOST_BRIER_TIMES:
        return times
    places = np.searchsorted(times, np.linspace(times[0], times[-1], MOST_BRIER_TIMES))
    return [times[place] for place in np.unique(places)]


def _average(run: Run, results: Results, span: Span, end: float) -> None:
    is_auc, reviewed = span.metric == "auc_mean", run.candidates[0].name
    if len(span.times) < 2:
        needs = "events at two or more times" if is_auc else "a model that gives risks at two or more times"
        results.values[Address(span.metric, reviewed, end)] = not_estimable(f"An average over time needs {needs}.")
        return
    measure = ResampledAuc if is_auc else ResampledBrier
    weights = event_weights(run.outcome, span.times) if is_auc else span_weights(span.times)
    found: list[Evaluation] = [
        run.evaluate(time, measures=[measure], extra=simple_comparator(run, time)) for time in span.times
    ]
    names = [model.name for model in results.models if is_auc or model.name != NAME]
    means: dict[str, tuple[Estimate, Floats]] = {n: average(found, Key(measure.metrics[0], n), weights) for n in names}
    first, first_replicates = means[reviewed]
    for name, (estimate, replicates) in means.items():
        results.values[Address(span.metric, name, end)] = estimate
        if name != reviewed and first.value is not None and estimate.value is not None:
            difference = percentile(first.value - estimate.value, first_replicates - replicates)
            results.values[Address(span.metric, f"{reviewed}-{name}", end)] = difference


ANALYSIS = Analysis("paper_measures", 46, "Adding the measures that papers use", _paper_measures)
