"""Every measure of every model on the whole cohort, and paired differences from the model under review."""

from ....validation.contrasts import paired_difference
from ....validation.estimate import Key
from ....validation.evaluation import MEASURES
from ....validation.measures.decisions import DecisionCurve
from ...comparisons.comparator import comparator_facts, simple_comparator
from ...comparisons.cuts import curve_thresholds, shared_cuts
from ...privacy import SUPPRESSED
from ...results import Address, Results
from ...run import Run
from ..analysis import Analysis
from ..publishing import difference_as_published, hidden_keys, many_lost, publish

PAIRED = ("auc", "c_harrell", "c_uno", "brier", "brier_scaled", "ici", "net_benefit")


def _performance(run: Run, results: Results) -> None:
    reviewed = run.candidates[0].name
    if simple_comparator(run, run.horizons[0]):
        results.models.append(comparator_facts(run))
    elif run.study.comparator:
        results.caveats.append("The simple comparator could not be fitted: there are too few events for its columns.")
    for horizon in run.horizons:
        grid, extra = curve_thresholds(run, horizon), simple_comparator(run, horizon)
        evaluation = run.evaluate(horizon, measures=(*MEASURES, DecisionCurve), curve_thresholds=grid, extra=extra)
        hidden = hidden_keys(run, evaluation, horizon, extra=extra)
        for prediction in (*run.predictions(horizon), *extra):
            skipped = {*grid} - {
                *run.thresholds,
                *(shared_cuts(run, horizon, prediction) if prediction.is_risk else ()),
            }
            hidden |= {Key(metric, prediction.name, at) for metric in DecisionCurve.metrics for at in skipped}
        publish(results, evaluation.estimates.items(), hidden, horizon, many_lost=many_lost(run, horizon))
        for key in evaluation.estimates:
            first = key._replace(model=reviewed)
            if key.metric in PAIRED and key.model != reviewed and first in evaluation.estimates:
                sides = (Address(key.metric, model, horizon, None, key.at) for model in (reviewed, key.model))
                difference = difference_as_published(results, paired_difference(evaluation, first, key), *sides)
                address = Address(key.metric, f"{reviewed}-{key.model}", horizon, None, key.at)
                results.values[address] = SUPPRESSED if hidden & {first, key} else difference


ANALYSIS = Analysis("performance", 30, "Estimating performance", _performance)
