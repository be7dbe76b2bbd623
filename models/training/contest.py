"""Compares every selection with every learner. Each fold repeats the whole recipe, from imputation to tuning, so
nothing is scored on rows that it has learned from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...validation.arrays import Floats
from ...validation.tasks import map_tasks
from ..parts.part import Estimator
from .budget import Budget
from .fitting import Attempt, fit_stack
from .learners.catalogue import learners
from .preparing import encoded, learn_steps
from .recipe import KEEPS_ROWS, Recipe
from .sample import Sample, mean_over_folds
from .selection.chains import kept_by, select
from .splits import Fold, folds_of, seed_of
from .tuning import tuned


@dataclass(frozen=True)
class Contest:
    """`scores` is folds by selections by learners, and `risks` selections by learners by rows, out of fold.
    The recipe's checks follow its selections. `kept` lists each selection's variables in each fold."""

    scores: Floats
    risks: Floats
    kept: list[dict[str, list[str]]]

    def winner(self, recipe: Recipe, allow_rows: bool) -> tuple[int, int]:
        """The places of the selection and learner with the best mean score; ties go to those listed first."""
        means = mean_over_folds(self.scores)[: len(recipe.selections)].round(10)
        means[:, [name in KEEPS_ROWS and not allow_rows for name in recipe.learners]] = -np.inf
        selection, learner = np.unravel_index(np.argmax(means), means.shape)
        return int(selection), int(learner)


def hold_contest(
    raw: Sample, recipe: Recipe, budget: Budget, seed: int, finished: Callable[[float], None] = lambda _: None
) -> Contest:
    folds = folds_of(raw.outcome, min(recipe.folds, budget.folds), seed)
    task = partial(_one_fold, raw, recipe, budget.within_folds)
    seeded = [(fold, seed_of(seed, number)) for number, fold in enumerate(folds)]
    found = map_tasks(task, seeded, finished=lambda done: finished(done / len(folds)))
    shape = found[0][0].shape[:2]
    risks, scores = np.empty((*shape, len(raw.x))), []
    for (_, held), (risk, _) in zip(folds, found, strict=True):
        risks[:, :, held] = risk
        scores.append(raw.take(held).scores(list(risk.reshape(-1, len(held)))).reshape(shape))
    return Contest(np.array(scores), risks, [kept for _, kept in found])


def _one_fold(
    raw: Sample, recipe: Recipe, budget: Budget, task: tuple[Fold, int]
) -> tuple[Floats, dict[str, list[str]]]:
    (rows, held_rows), seed = task
    learning, held = raw.take(rows), raw.take(held_rows)
    whole = encoded(learning, learn_steps(learning, recipe, seed))
    kept = {name: kept_by(steps, raw) for name, steps in select(recipe, whole, budget, seed).items()}
    competing = [name for selection in recipe.selections for name in kept[selection]]
    attempts = tune_all(whole.only(competing), recipe, budget, seed)
    risks: dict[tuple[str, ...], list[Floats]] = {}
    for names in dict.fromkeys(map(tuple, kept.values())):
        # The model may ask only for its own variables, so its imputer is learned again from those alone.
        steps = learn_steps(learning.only(names), recipe, seed)
        fitted = fit_all(encoded(learning.only(names), steps), recipe.learners, attempts, recipe, budget)
        risks[names] = list(map(encoded(held.only(names), steps).risk_from, fitted))
    return np.array([risks[tuple(names)] for names in kept.values()]), kept


def tune_all(sample: Sample, recipe: Recipe, budget: Budget, seed: int) -> dict[str, Attempt]:
    known = learners(budget)
    return {
        name: tuned(Attempt(known[name], known[name].defaults, recipe.resample, seed), sample, recipe.tuning, budget)
        for name in recipe.learners
        if name != "stack"
    }


def fit_all(
    sample: Sample, names: Sequence[str], attempts: dict[str, Attempt], recipe: Recipe, budget: Budget
) -> list[Estimator]:
    folds = min(recipe.tuning.folds, budget.inner_folds)
    return [
        fit_stack(sample, [attempts[member] for member in recipe.stacked], folds)
        if name == "stack"
        else attempts[name].calibrated(sample, folds)
        for name in names
    ]
