"""Turns a finished training into its record, scoring every learner on the test rows."""

from collections import Counter

import numpy as np

from ....models.training.sample import mean_over_folds
from ....validation.arrays import Floats
from ....validation.comparison.folds import friedman, nemenyi, wilcoxon
from ....validation.comparison.significance import independent_difference
from ....validation.contrasts import paired_difference
from ....validation.estimate import Estimate, Key
from ....validation.evaluation import Prediction, evaluate
from ....validation.measures.auc import Auc
from ....validation.measures.concordance import Concordance
from ....validation.measures.overall import Brier, ObservedOverExpected
from ....validation.outcome import CASE
from ....validation.resampling import Resampling
from ...privacy import SUPPRESSED, Count, Privacy
from ..plan import Plan
from ..record import DevelopmentRecord, Split
from ..rows.dividing import Division, Part
from .formula import coefficients_of
from .training import Trained


def record_of(division: Division, trained: Trained) -> DevelopmentRecord:
    plan, exclusions, splits = division.plan, division.exclusions, (division.training.outcome, division.test.outcome)
    recipe, privacy, horizon = plan.recipe, Privacy(plan.min_cell), next(iter(plan.horizon_times()), None)
    selections, contest = list(recipe.selections | recipe.checks), trained.contest
    winning = contest.scores[:, selections.index(trained.selection)]
    by_learner = dict[str, Floats](zip(recipe.learners, winning.T, strict=True))
    others = [name for name in recipe.learners if name != trained.learner]
    runner_up = max(others, key=lambda name: float(mean_over_folds(by_learner[name])), default=None)
    rows = [*(exclusion.rows for exclusion in exclusions), *map(len, splits)]
    counts = privacy.parts(rows)
    events = privacy.parts([len(np.unique(part.patient[part.state_at(horizon) == CASE])) for part in splits])
    training, test = (
        Split(count, count if part.independent else privacy.count(len(np.unique(part.patient))), cases)
        for part, count, cases in zip(splits, counts[-2:], events, strict=True)
    )
    rivals = _rivals(plan, trained, division.test, horizon)
    resampling = Resampling(plan.bootstrap, plan.seed, len(trained.fitted))
    own = evaluate(trained.fitted, horizon, [Prediction("", trained.apparent)], measures=[Auc], resampling=resampling)
    return DevelopmentRecord(
        recipe=recipe,
        budget=plan.budget,
        supplied=privacy.count(sum(rows)),
        exclusions=[(exclusion.reason, count) for exclusion, count in zip(exclusions, counts, strict=False)],
        training=training,
        test=test,
        sparse_rows=privacy.count(trained.sparse_rows),
        searched_rows=_used(len(trained.searched.x), len(splits[0]), privacy),
        fitted_rows=_used(len(trained.fitted), len(splits[0]), privacy),
        candidates=trained.searched.names,
        parameters=sum(max(len(variable.levels) - 1, 1) for variable in trained.searched.variables.values()),
        left_out=division.left_out | trained.left_out,
        selection=trained.selection,
        learner=trained.learner,
        metric="auc" if horizon is None else "c_harrell",
        fold_scores={
            selection: dict(zip(recipe.learners, contest.scores[:, place].T.tolist(), strict=True))
            for place, selection in enumerate(selections)
        },
        fold_variables={s: Counter(name for kept in contest.kept for name in kept[s]) for s in selections},
        friedman=friedman(winning),
        nemenyi=nemenyi(winning).tolist(),
        runner_up=runner_up,
        wilcoxon=wilcoxon(by_learner[trained.learner], by_learner[runner_up]) if runner_up else None,
        selected=trained.selected,
        settings=trained.settings,
        inputs=list(trained.model.inputs),
        model_parameters=len(trained.model.origins),
        coefficients=coefficients_of(trained.model),
        cutoffs=trained.cutoffs,
        holds_patient_data=trained.model.holds_patient_data,
        apparent=own.get("auc", ""),
        optimism=independent_difference(own.get("auc", ""), rivals[trained.learner]["auc"])[0],
        rivals=rivals,
        claims=plan.claims and plan.claims.model_copy(update={"events": ""}),
    )


def _used(rows: int, training: int, privacy: Privacy) -> Count:
    """A range, where the exact number would give a small count of dropped rows by subtraction."""
    return privacy.parts([rows, training - rows])[0]


def _rivals(plan: Plan, trained: Trained, test: Part, horizon: float | None) -> dict[str, dict[str, Estimate]]:
    outcome = test.outcome
    inputs, at = trained.model.read_inputs(test.cohort), [None if horizon is None else plan.duration(horizon)]
    found = evaluate(
        outcome,
        horizon,
        [Prediction(name, model.risk(inputs, at)[:, 0]) for name, model in trained.models.items()],
        measures=(Auc, Concordance, Brier, ObservedOverExpected),
        resampling=Resampling(plan.bootstrap, plan.seed, len(outcome)),
    )
    case = outcome.state_at(horizon) == CASE
    hidden = Privacy(plan.min_cell).is_small(*(len(np.unique(outcome.patient[own])) for own in (case, ~case)))
    rivals = {}
    for name in trained.models:
        own = {key.metric: estimate for key, estimate in found.estimates.items() if key.model == name}
        if name != trained.learner:
            own["auc_difference"] = paired_difference(found, Key("auc", name), Key("auc", trained.learner))
        rivals[name] = dict.fromkeys(own, SUPPRESSED) if hidden else own
    return rivals
