"""What each attribute would add to the model: its risk refitted with the attribute, against refitted alone."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ....validation.arrays import Floats, Ints
from ....validation.comparison.cross_fitting import MOST_ROWS, cross_fitted_risk
from ....validation.contrasts import paired_difference
from ....validation.estimate import Estimate, Key, not_estimable
from ....validation.evaluation import Evaluation, Prediction, evaluate
from ....validation.measures.auc import Auc
from ....validation.measures.calibration import link
from ....validation.measures.decisions import NetBenefit
from ....validation.measures.overall import Brier
from ...comparisons.comparator import indicators
from ...comparisons.partitions import partitions_of
from ...results import Results
from ...run import Run
from ..analysis import Analysis
from .subgroups import Subgroups

FOLDS = 5
CHANGES = ("auc", "brier", "net_benefit")


@dataclass(frozen=True)
class AddedAttributes:
    """The change in each measure, by attribute, at the leading horizon and threshold. A large cohort is `sampled`."""

    changes: dict[str, dict[str, Estimate]]
    sampled: bool


def _added_attributes(run: Run, results: Results) -> AddedAttributes | None:
    subgroups, attributes = results.detail(Subgroups), set(run.study.attributes())
    if subgroups is None:
        return None
    judged = {grouping.column for grouping in subgroups.groupings if len(grouping.levels) - len(grouping.too_few) > 1}
    codes = {p.name: p.codes() for p in partitions_of(run) if p.name in judged and set(p.columns) <= attributes}
    if not codes:
        return None
    patient = run.outcome.patient
    chosen = np.random.default_rng(run.study.seed).random(patient.max() + 1) < MOST_ROWS / len(patient)
    found = run.pool(partial(_changes, rows=np.flatnonzero(chosen[patient]), codes=codes))
    changes = {name: {metric: found.get(f"{metric}_change", name) for metric in CHANGES} for name in codes}
    return AddedAttributes(changes, sampled=len(patient) > MOST_ROWS)


def _changes(run: Run, rows: Ints, codes: dict[str, Ints]) -> Evaluation:
    """Estimates by measure and attribute. Both sides are cross-fitted, so that neither gains from refitting alone."""
    horizon, threshold, outcome = run.horizons[0], run.thresholds[0], run.outcome.take(rows)
    reviewed = run.predictions(horizon)[0].take(rows)
    score = link(reviewed.values, outcome.kind) if reviewed.is_risk else reviewed.values

    def refitted(groups: Ints) -> Floats | None:
        levels = indicators(groups)
        return cross_fitted_risk(
            outcome, horizon, lambda some: np.column_stack([score[some], levels(some)]), run.study.seed, FOLDS
        )

    alone, unfitted = refitted(np.zeros(len(rows), np.int64)), not_estimable("The regression did not converge.")
    changes = Evaluation({Key(f"{metric}_change", name): unfitted for name in codes for metric in CHANGES})
    added = [Prediction(name, risk) for name, groups in codes.items() if (risk := refitted(groups[rows])) is not None]
    if alone is None:
        return changes
    found = evaluate(
        outcome,
        horizon,
        [Prediction("", alone), *added],
        thresholds=[threshold],
        resampling=run.resampling,
        measures=[Auc, Brier, NetBenefit],
    )
    for key in found.estimates:
        if key.model and key.metric in CHANGES:
            change = paired_difference(found, key, key._replace(model=""))
            changes.estimates[Key(f"{key.metric}_change", key.model)] = change
    return changes


ANALYSIS = Analysis("added_attributes", 41, "Adding each attribute to the model", _added_attributes)
