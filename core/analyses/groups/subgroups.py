"""The model under review in each subgroup, with censoring estimated within it, and gaps from a reference group."""

from dataclasses import dataclass, replace

import numpy as np

from ....validation.comparison.fairness import (
    FEWEST_EVENTS,
    Disparities,
    JointRatio,
    ScoreSlope,
    find_disparities,
    too_few_events,
)
from ....validation.comparison.multiplicity import critical_value, widened
from ....validation.comparison.significance import Significance, heterogeneity
from ....validation.contrasts import gap
from ....validation.estimate import Estimate, Key, not_estimable
from ....validation.evaluation import MEASURES, Evaluation
from ....validation.measures.decisions import DecisionCurve
from ...comparisons.cuts import curve_thresholds, shared_cuts
from ...comparisons.partitions import Partition, partitions_of, reference_groups, sums_of
from ...comparisons.small_counts import safe_cuts, sides_of
from ...privacy import SUPPRESSED
from ...results import Address, Results
from ...run import Group, Run
from ..analysis import Analysis
from ..publishing import EVENTS, SIZE, difference_as_published, hidden_keys, hide_complements, many_lost, publish

GAPS = ("auc", "oe_ratio", "calibration_slope", "net_benefit", "net_benefit_gain", "observed_risk")
GAPS += ("flag_rate", "sensitivity", "specificity", "ppv")
EVENTS_FOR_CURVES = 20
_UNPUBLISHED = (*JointRatio.metrics, *ScoreSlope.metrics)

Evaluations = dict[str, Evaluation]


@dataclass(frozen=True)
class Grouping:
    """A gap is a group's value minus the reference level's, filed as the metric's name plus `_gap`, and with limits
    that hold for all the study's groups at once plus `_gap_adjusted`.

    `too_few` (levels that cannot be judged) and `interaction` belong to the leading horizon.
    """

    column: str
    levels: list[str]
    reference: str
    too_few: list[str]
    interaction: Significance

    def name(self, level: str) -> str:
        return f"{self.column}={level}"


@dataclass(frozen=True)
class Subgroups:
    groupings: list[Grouping]
    disparities: Disparities


def _subgroups(run: Run, results: Results) -> Subgroups | None:
    partitions = partitions_of(run)
    references, model = reference_groups(run, partitions), run.candidates[0].name
    if not partitions:
        return None
    leading, *_ = [_compare(run, results, partitions, references, horizon) for horizon in run.horizons]
    groupings = [
        Grouping(
            partition.name,
            [group.level for group in partition.groups],
            references[partition.name].level,
            [group.level for group in partition.groups if too_few_events(leading[group.name], model)],
            heterogeneity([_slope(leading[group.name], model) for group in partition.groups]),
        )
        for partition in partitions
    ]
    by_partition = [{group.name: leading[group.name] for group in partition.groups} for partition in partitions]
    return Subgroups(groupings, find_disparities(by_partition, model, run.thresholds[0]))


def _compare(
    run: Run, results: Results, partitions: list[Partition], references: dict[str, Group], horizon: float | None
) -> Evaluations:
    groups = [group for partition in partitions for group in partition.groups]
    is_risk = run.predictions(horizon)[0].is_risk
    measures = (*MEASURES, JointRatio if is_risk else ScoreSlope)
    # Influence is one number a row and measure, and no gap needs it.
    found = {
        group.name: replace(run.evaluate(horizon, group.rows, models=slice(1), measures=measures), influence={})
        for group in groups
    }
    hidden = {group.name: hidden_keys(run, found[group.name], horizon, group.rows) for group in groups}
    cheapest = {
        name: (not evaluation.estimates[EVENTS].value, evaluation.estimates[SIZE].value)
        for name, evaluation in found.items()
    }
    sums = [sorted(names, key=cheapest.__getitem__) for names in sums_of(partitions)]
    hide_complements(hidden, sums, {key for evaluation in found.values() for key in evaluation.estimates})
    grid = _drawn_for_everyone(run, horizon) if is_risk and horizon == run.horizons[0] else []
    for group in groups:
        drawn = EVENTS not in hidden[group.name] and _fewer_side(found[group.name]) >= EVENTS_FOR_CURVES
        left_out = _UNPUBLISHED if drawn else (*_UNPUBLISHED, "calibration_curve")
        shown = [item for item in found[group.name].estimates.items() if item[0].metric not in left_out]
        shown += _decision_curve(run, group, horizon, grid) if drawn and grid else []
        publish(results, shown, hidden[group.name], horizon, group.name, many_lost=many_lost(run, horizon, group.rows))
    for key in [key for key in found[groups[0].name].estimates if key.metric in GAPS]:
        _gaps(results, partitions, references, found, hidden, key, horizon)
    return found


def _gaps(
    results: Results,
    partitions: list[Partition],
    references: dict[str, Group],
    found: Evaluations,
    hidden: dict[str, set[Key]],
    key: Key,
    horizon: float | None,
) -> None:
    gaps: dict[str, Estimate] = {}
    families = []
    for partition in partitions:
        reference, errors = references[partition.name].name, []
        for name in (group.name for group in partition.groups if group.name != reference):
            withheld = key in hidden[name] or key in hidden[reference]
            sides = (Address(key.metric, key.model, horizon, side, key.at) for side in (name, reference))
            difference = difference_as_published(results, gap(found[name], found[reference], key), *sides)
            gaps[name] = SUPPRESSED if withheld else difference
            if gaps[name].lower is not None:
                errors.append(found[name].estimates[key].standard_error or np.inf)
        families.append((found[reference].estimates[key].standard_error or 0.0, errors))
    z = critical_value(families)
    for name, estimate in gaps.items():
        forms = {key.metric: estimate} | (
            {"false_positive_rate": _negated(estimate)} if key.metric == "specificity" else {}
        )
        for metric, form in forms.items():
            results.values[Address(f"{metric}_gap", key.model, horizon, name, key.at)] = form
            results.values[Address(f"{metric}_gap_adjusted", key.model, horizon, name, key.at)] = widened(form, z)


def _negated(estimate: Estimate) -> Estimate:
    value, lower, upper = (None if x is None else 0 - x for x in (estimate.value, estimate.upper, estimate.lower))
    return replace(estimate, value=value, lower=lower, upper=upper)


def _drawn_for_everyone(run: Run, horizon: float | None) -> list[float]:
    """The thresholds of the whole cohort's decision curve, the chosen ones first."""
    drawn = {*curve_thresholds(run, horizon)} & {*shared_cuts(run, horizon, run.predictions(horizon)[0])}
    return sorted(drawn, key=lambda threshold: (threshold not in run.thresholds, threshold))


def _decision_curve(run: Run, group: Group, horizon: float | None, grid: list[float]) -> list[tuple[Key, Estimate]]:
    """Through only those thresholds between which neither the group nor the rest of the cohort has a small count."""
    risks, inside = run.predictions(horizon)[0].values, np.bincount(group.rows, minlength=len(run.outcome)) > 0
    sides = [side for rows in (inside, ~inside) for side in sides_of(run.outcome, horizon, risks, rows)]
    safe = safe_cuts(run.privacy, sides, grid)
    found = run.evaluate(
        horizon, group.rows, models=slice(1), measures=[DecisionCurve], curve_thresholds=safe, resampled=False
    )
    return [item for item in found.estimates.items() if item[0].metric in DecisionCurve.metrics]


def _fewer_side(evaluation: Evaluation) -> float:
    rows, events = (evaluation.estimates[key].value or 0 for key in (SIZE, EVENTS))
    return min(events, rows - events)


def _slope(evaluation: Evaluation, model: str) -> Estimate:
    slopes = (evaluation.estimates.get(Key(metric, model)) for metric in ("calibration_slope", *ScoreSlope.metrics))
    slope = next(filter(None, slopes), None)
    return slope if slope and _fewer_side(evaluation) >= FEWEST_EVENTS else not_estimable("Too few events to judge.")


ANALYSIS = Analysis("subgroups", 40, "Comparing subgroups", _subgroups)
