"""Every measure of every model on the whole cohort, and paired differences from the model under review."""

from itertools import product

import numpy as np

from ....validation.contrasts import paired_difference
from ....validation.estimate import Key
from ....validation.evaluation import MEASURES
from ....validation.measures.decisions import DecisionCurve
from ...comparisons.comparator import comparator_facts, simple_comparator
from ...comparisons.small_counts import safe_thresholds
from ...privacy import SUPPRESSED
from ...results import Address, Results
from ...run import Run
from ..analysis import Analysis
from ..publishing import FROM_TWO_BY_TWO, difference_as_published, hidden_keys, publish

PAIRED = ("auc", "c_harrell", "c_uno", "brier", "brier_scaled", "ici", "net_benefit")
DECISION_CURVE_POINTS = 40


def curve_thresholds(run: Run, horizon: float | None) -> list[float]:
    """Even steps over the range in which the models flag anyone, taking in the chosen thresholds."""
    risks = [
        np.quantile(p.values, 0.98) for p in (*run.predictions(horizon), *simple_comparator(run, horizon)) if p.is_risk
    ]
    end = min(max(*risks, 1.25 * max(run.thresholds), 0), 0.96)
    step = float(f"{end / DECISION_CURVE_POINTS:.1g}")
    return sorted({*np.round(np.arange(step, end + step / 2, step), 10).tolist(), *run.thresholds})


def _performance(run: Run, results: Results) -> None:
    reviewed = run.candidates[0].name
    if simple_comparator(run, run.horizons[0]):
        results.models.append(comparator_facts(run))
    elif run.study.comparator:
        results.caveats.append("The simple comparator could not be fitted: there are too few events for its columns.")
    for horizon in run.horizons:
        grid, extra = curve_thresholds(run, horizon), simple_comparator(run, horizon)
        evaluation = run.evaluate(horizon, measures=(*MEASURES, DecisionCurve), curve_thresholds=grid, extra=extra)
        hidden = hidden_keys(run, evaluation, horizon)
        for prediction, threshold in product(extra, run.thresholds):
            if not safe_thresholds(run.privacy, run.outcome.state_at(horizon), prediction.values, [threshold]):
                hidden |= {Key(metric, prediction.name, threshold) for metric in FROM_TWO_BY_TWO}
        publish(results, evaluation.estimates.items(), hidden, horizon)
        for key in evaluation.estimates:
            first = key._replace(model=reviewed)
            if key.metric in PAIRED and key.model != reviewed and first in evaluation.estimates:
                sides = (Address(key.metric, model, horizon, None, key.at) for model in (reviewed, key.model))
                difference = difference_as_published(results, paired_difference(evaluation, first, key), *sides)
                address = Address(key.metric, f"{reviewed}-{key.model}", horizon, None, key.at)
                results.values[address] = SUPPRESSED if hidden & {first, key} else difference


ANALYSIS = Analysis("performance", 30, "Estimating performance", _performance)
