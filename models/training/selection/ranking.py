"""Steps that rank variables by what learners make of them."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ....validation.arrays import Floats
from ....validation.tasks import map_tasks
from ..budget import Budget
from ..fitting import Attempt
from ..learners.catalogue import Learner, learners
from ..recipe import Permutation, TopK, TreeImportance
from ..sample import Sample, mean_over_folds
from ..splits import Fold, bootstrap_of, folds_of, seed_of
from .traces import RankTrace, Selected


def _importance(learner: Learner, sample: Sample, seed: int) -> Floats:
    importance = learner.fit(sample, learner.defaults, seed).importance
    assert importance is not None
    return sample.by_variable(importance)


def tree_importance(step: TreeImportance, sample: Sample, budget: Budget, seed: int) -> Selected:
    gain = _importance(learners(budget)[step.learner], sample, seed)
    return Selected.of(sample.names, gain > step.times_mean * gain.mean(), gain)


def permutation(step: Permutation, sample: Sample, budget: Budget, seed: int) -> Selected:
    """Keeps the variables whose shuffling costs most ranking in rows that the learner has not seen."""
    learner = learners(budget)[step.learner]
    task = partial(_losses, Attempt(learner, learner.defaults, seed=seed), sample)
    folds = folds_of(sample.outcome, min(step.folds, budget.inner_folds), seed)
    loss = mean_over_folds(np.array(map_tasks(task, folds)))
    return Selected.of(sample.names, np.argsort(np.argsort(-loss, kind="stable")) < step.keep, loss)


def _losses(attempt: Attempt, sample: Sample, fold: Fold) -> Floats:
    estimator, held = attempt.fit(sample.take(fold[0])), sample.take(fold[1])
    shuffled = np.random.default_rng(attempt.seed).permutation(held.x)
    changed = (np.where(held.origins == place, shuffled, held.x) for place in range(len(held.variables)))
    scores = held.scores([held.risk_from(estimator), *(replace(held, x=x).risk_from(estimator) for x in changed)])
    return scores[0] - scores[1:]


def bootstrap_ranks(sample: Sample, rankers: list[Learner], bootstraps: int, seed: int) -> Floats:
    """Bootstraps by rankers by variables; rank 1 is the most important."""
    return np.array(map_tasks(partial(_ranks, sample, rankers), [seed_of(seed, n) for n in range(bootstraps)]))


def _ranks(sample: Sample, rankers: list[Learner], seed: int) -> Floats:
    from scipy.stats import rankdata

    rows, outcome = bootstrap_of(sample.outcome, seed)
    drawn = replace(sample, x=sample.x[rows], outcome=outcome)
    return np.array([rankdata(-_importance(ranker, drawn, seed)) for ranker in rankers])


def top_k(step: TopK, sample: Sample, budget: Budget, seed: int) -> Selected:
    """Adds variables in the order of their mean rank, and stops at the elbow of the learners' mean curve."""
    known, bootstraps = learners(budget.within_folds), min(step.bootstraps, budget.bootstraps)
    ranks = bootstrap_ranks(sample, [known[name] for name in step.rankers], bootstraps, seed)
    order = np.argsort(ranks.mean(axis=(0, 1)), kind="stable")[: step.most]
    names, judges = [sample.names[place] for place in order], ["regression", *step.rankers]
    folds = folds_of(sample.outcome, min(step.folds, budget.inner_folds), seed)
    attempts = [Attempt(known[name], known[name].defaults, seed=seed) for name in judges]
    scores = map_tasks(partial(_curve, sample.only(names), names), list(product(folds, attempts)))
    curves = mean_over_folds(np.reshape(scores, (len(folds), len(judges), len(names))))
    spread = np.array([ranks.mean(axis=0), *np.quantile(ranks, [0.025, 0.975], axis=0)])[:, :, order].round(2)
    by_ranker = {name: spread[:, place].tolist() for place, name in enumerate(step.rankers)}
    trace = RankTrace(names, bootstraps, by_ranker, dict(zip(judges, curves.tolist(), strict=True)))
    return Selected(len(sample.variables), names[: elbow(curves.mean(axis=0), step.within)], ranks=trace)


def elbow(curve: Floats, within: float) -> int:
    """The fewest variables whose score is that near the best."""
    return int(np.argmax(curve >= curve.max() - within)) + 1


def _curve(sample: Sample, names: list[str], task: tuple[Fold, Attempt]) -> Floats:
    fold, attempt = task
    risks = [attempt.held_out_risk(sample.only(names[: last + 1]), fold) for last in range(len(names))]
    return sample.take(fold[1]).scores(risks)
