"""The cuts at which a prediction's curves are read. All its curves share them, because two that were each safe
alone would give a small count by subtraction."""

import numpy as np

from ...validation.comparison.cutoffs import Cutoffs, youden_cutoff
from ...validation.evaluation import Prediction
from ..run import Run, once_per_run
from .comparator import simple_comparator
from .small_counts import safe_cuts, sides_of
from .tiering import tier_cutoffs

DECISION_CURVE_POINTS = 40


def curve_thresholds(run: Run, horizon: float | None) -> list[float]:
    """Even steps over the range in which the models flag anyone, taking in the chosen thresholds."""
    predictions = (*run.predictions(horizon), *simple_comparator(run, horizon))
    risks = [np.quantile(prediction.values, 0.98) for prediction in predictions if prediction.is_risk]
    end = min(max(*risks, 1.25 * max(run.thresholds), 0), 0.96)
    step = float(f"{end / DECISION_CURVE_POINTS:.1g}")
    return sorted({*np.round(np.arange(step, end + step / 2, step), 10).tolist(), *run.thresholds})


@once_per_run
def youden_cutoffs(run: Run) -> dict[float | None, Cutoffs | None]:
    """Of the model under review, by horizon."""
    return {time: youden_cutoff(run.outcome, run.predictions(time)[0].values, time) for time in run.horizons}


def shared_cuts(run: Run, horizon: float | None, prediction: Prediction) -> list[float]:
    """Those of the tables come first, then the decision curve's, then percentiles for the ROC curve."""
    is_reviewed = prediction.name == run.candidates[0].name
    wanted = [*tier_cutoffs(run)] if is_reviewed and horizon == run.horizons[0] else []
    if is_reviewed and run.study.paper_measures and (youden := youden_cutoffs(run)[horizon]):
        wanted += youden.values
    if prediction.is_risk:
        wanted = [*run.thresholds, *wanted, *curve_thresholds(run, horizon)]
    # Just above each percentile, so that a score's commonest values fall into bands of their own.
    percentiles = np.nextafter(np.percentile(prediction.values, range(1, 100)), np.inf)
    return safe_cuts(run.privacy, sides_of(run.outcome, horizon, prediction.values), [*wanted, *percentiles])
