"""Shapley values of any model, from its predictions for mixtures of a patient and a background patient."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ...validation.arrays import Flags, Floats, Ints
from ...validation.tasks import map_tasks

FEWEST_PASSES, MOST_PASSES = 2, 200
# Cells of inputs, or of predictions, that one call to the model may hold.
_CELLS = 1_000_000


@dataclass(frozen=True)
class Mixtures:
    """`pool` holds the background rows and then the rows to explain. `predict` gives rows by `times` columns."""

    predict: Callable[[pd.DataFrame], Floats]
    pool: pd.DataFrame
    background: int
    times: int

    @property
    def variables(self) -> int:
        return self.pool.shape[1]

    @property
    def explained(self) -> Ints:
        return np.arange(self.background, len(self.pool))

    @property
    def batch(self) -> int:
        """How many mixtures to predict at once."""
        return max(_CELLS // max(self.variables, self.times), 1)

    def of(self, sources: Ints) -> Floats:
        """Predictions for mixtures that take each variable (the first axis) from the numbered row of the pool."""
        columns = {
            name: column.array.take(rows.ravel())
            for (name, column), rows in zip(self.pool.items(), sources, strict=True)
        }
        return self.predict(pd.DataFrame(columns, copy=False)).reshape(*sources.shape[1:], self.times)

    def between(self, rows: Ints, others: Ints, own: Flags) -> Floats:
        """Rows by background rows by coalitions by times. `own` is variables by background rows by coalitions."""
        return self.of(np.where(own[:, None], rows[:, None, None], others[:, None]))


def pieces(items: Ints, size: int) -> list[Ints]:
    return np.array_split(items, math.ceil(len(items) / max(size, 1)))


def coalitions_of(variables: int) -> Flags:
    """Variables by coalitions, the empty one first."""
    return (np.arange(2**variables) >> np.arange(variables)[:, None] & 1).astype(bool)


def enumerated_shap(mixtures: Mixtures) -> Floats:
    """Rows by variables by times, from every coalition."""
    variables = mixtures.variables
    own = coalitions_of(variables)
    by_others = np.array([1 / (variables * math.comb(variables - 1, size)) for size in range(variables)])
    weights = np.where(own, 1, -1) * by_others[own.sum(axis=0) - own]
    blocks = pieces(mixtures.explained, mixtures.batch // (own.shape[1] * mixtures.background))
    return np.concatenate(map_tasks(partial(_enumerate, mixtures, own, weights), blocks))


def _enumerate(mixtures: Mixtures, own: Flags, weights: Floats, rows: Ints) -> Floats:
    parts = pieces(np.arange(mixtures.background), mixtures.batch // own.shape[1])
    worth = sum(mixtures.between(rows, others, own[:, None]).sum(axis=1) for others in parts)
    return weights @ worth / mixtures.background


def passes_within(budget: int, mixtures: Mixtures) -> int:
    """As many passes as fit into that many predictions, but at least the two that show the error."""
    per_pass = len(mixtures.explained) * mixtures.background * 2 * mixtures.variables
    return int(np.clip(budget // per_pass, FEWEST_PASSES, MOST_PASSES))


def sampled_shap(mixtures: Mixtures, passes: int, seed: int) -> tuple[Floats, Floats]:
    """Values and their standard errors, each rows by variables by times (Strumbelj and Kononenko 2014).

    In a pass, each background row gets a random order of the variables and its reverse (Mitchell et al. 2022). The
    steps along an order sum to the difference in predictions, so sampling never breaks that sum. The error comes
    from the spread between passes within each background row.
    """
    shape = (mixtures.background, passes, mixtures.variables)
    places = np.random.default_rng(seed).random(shape).argsort(axis=2)
    blocks = pieces(mixtures.explained, mixtures.batch // (2 * places.size))
    values, errors = zip(*map_tasks(partial(_sample, mixtures, places), blocks), strict=True)
    return np.concatenate(values), np.concatenate(errors)


def _sample(mixtures: Mixtures, places: Ints, rows: Ints) -> tuple[Floats, Floats]:
    background, passes, variables = places.shape
    total, variance = np.zeros((2, len(rows), variables, mixtures.times))
    for others in pieces(np.arange(background), mixtures.batch // (2 * passes * variables)):
        place = places[others]
        # A round trip: the patient's values come in one at a time, and then leave in the same order.
        entered = place.transpose(2, 0, 1)[..., None] < np.arange(variables)
        own = np.concatenate([entered, ~entered], axis=3).reshape(variables, len(others), -1)
        trip = mixtures.between(rows, others, own).reshape(len(rows), len(others), passes, 2 * variables, -1)
        steps = np.roll(trip, -1, axis=3) - trip
        pairs = (steps[:, :, :, :variables] - steps[:, :, :, variables:]) / 2
        draws = pairs[:, np.arange(len(others))[:, None, None], np.arange(passes)[:, None], place]
        total += draws.mean(axis=2).sum(axis=1)
        variance += draws.var(axis=2, ddof=1).sum(axis=1) / passes
    return total / background, np.sqrt(variance) / background
