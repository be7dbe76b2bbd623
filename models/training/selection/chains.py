"""Runs chains of selection steps. A new step is a class in `recipe` and an entry here."""

from collections.abc import Callable
from typing import Any

from ..budget import Budget
from ..recipe import (
    Correlation,
    InformationGain,
    Penalised,
    Permutation,
    Recipe,
    SelectionStep,
    TopK,
    TreeImportance,
    Univariate,
)
from ..sample import Sample
from . import filters, ranking, shrinkage
from .traces import Selected

STEPS: dict[type, Callable[[Any, Sample, Budget, int], Selected]] = {
    Univariate: filters.univariate,
    Correlation: filters.correlation,
    InformationGain: filters.information_gain,
    Penalised: shrinkage.penalised,
    TreeImportance: ranking.tree_importance,
    Permutation: ranking.permutation,
    TopK: ranking.top_k,
}


def select(recipe: Recipe, sample: Sample, budget: Budget, seed: int) -> dict[str, list[Selected]]:
    """What each step of each selection and check kept. Chains that begin alike share that work."""
    done: dict[tuple[SelectionStep, ...], Selected] = {}
    found: dict[str, list[Selected]] = {}
    for name, chain in (recipe.selections | recipe.checks).items():
        found[name], remaining = [], sample
        for place, step in enumerate(chain, 1):
            if chain[:place] not in done:
                own = budget.within_folds if name in recipe.checks else budget
                done[chain[:place]] = STEPS[type(step)](step, remaining, own, seed)
            found[name].append(done[chain[:place]])
            remaining = remaining.only(found[name][-1].kept)
    return found


def kept_by(steps: list[Selected], sample: Sample) -> list[str]:
    """In the sample's order."""
    return [name for name in sample.names if not steps or name in steps[-1].kept]
