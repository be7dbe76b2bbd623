"""Selection by a penalty whose strength is chosen by cross-validation."""

from functools import partial

import numpy as np

from ....validation.arrays import Floats
from ....validation.tasks import map_tasks
from ..budget import Budget
from ..learners.likelihood import Likelihood
from ..learners.penalised import PenalisedRegression, Penalty
from ..recipe import Penalised
from ..sample import Sample, mean_over_folds
from ..splits import Fold, folds_of
from .filters import score_tests
from .traces import PathTrace, Selected

NET_MIXING = 0.5


def penalised(step: Penalised, sample: Sample, budget: Budget, seed: int) -> Selected:
    """The adaptive elastic net weights each column by the inverse of its first estimate (Zou and Zhang 2009)."""
    penalty = Penalty(mixing=NET_MIXING) if step.step == "adaptive-elastic-net" else Penalty(step.step)
    coefficients, trace = _cross_validated(step, sample, penalty, budget, seed)
    if step.step == "adaptive-elastic-net" and coefficients.any():
        factors = 1 / (np.abs(coefficients) + 1 / len(sample.x))
        penalty = Penalty(mixing=NET_MIXING, factors=factors / factors.min())
        coefficients, trace = _cross_validated(step, sample, penalty, budget, seed)
    return Selected.of(sample.names, sample.by_variable(np.abs(coefficients)) > 0, -score_tests(sample), trace)


def _cross_validated(
    step: Penalised, sample: Sample, penalty: Penalty, budget: Budget, seed: int
) -> tuple[Floats, PathTrace]:
    """The standardised coefficients at the best strength, or the largest within one standard error of it."""
    regression = PenalisedRegression(sample.x, sample.outcome, penalty)
    strengths = regression.strengths(budget.strengths)
    folds = folds_of(sample.outcome, min(step.folds, budget.inner_folds), seed)
    scores = np.array(map_tasks(partial(_held_out, step, sample, penalty, strengths), folds))
    means = mean_over_folds(scores)
    errors = np.sqrt(mean_over_folds((scores - means) ** 2) / (len(folds) - 1))
    best = int(np.argmax(means))
    chosen = int(np.argmax(means >= means[best] - errors[best])) if step.rule == "one-se" else best
    path = regression.path(strengths)[:, 1:] * sample.x.std(axis=0)
    levels = ((name, level) for name, variable in sample.variables.items() for level in variable.levels[1:] or [None])
    columns = [name if level is None else f"{name}: {level}" for name, level in levels]
    rounded = path.T.round(4).tolist()
    return path[chosen], PathTrace(
        strengths.tolist(), columns, rounded, step.measure, means.tolist(), errors.tolist(), float(strengths[chosen])
    )


def _held_out(step: Penalised, sample: Sample, penalty: Penalty, strengths: Floats, fold: Fold) -> Floats:
    learning, held = sample.take(fold[0]), sample.take(fold[1])
    path = PenalisedRegression(learning.x, learning.outcome, penalty).path(strengths)
    predictors = np.clip(path[:, :1] + path[:, 1:] @ held.x.T, -50, 50)
    if step.measure == "ranking":
        return held.scores(list(predictors))
    likelihood = Likelihood(held.outcome)
    values = np.array([likelihood.at(predictor[likelihood.order])[0] for predictor in predictors])
    # Gains over the empty model, so that the spread between folds is not that of their event counts.
    return (values - values[0]) / likelihood.weight.sum()
