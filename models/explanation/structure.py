"""Finds in a model the structure that allows exact Shapley values without enumerating coalitions."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ...data.durations import Duration
from ...validation.arrays import Floats
from ..composed import ComposedModel
from ..model import Model
from ..parts.estimators import OnScore, Probability
from ..parts.trees import SurvivalForest, TreeSum
from .additive import LOGISTIC, PROPORTIONAL_HAZARDS, AdditiveGame, Link, additive_shap
from .forest import LeafGame, forest_shap
from .interacting import interacting_shap
from .mixtures import Mixtures

# Beyond this the sums span hundreds of units, which no clinical model does, and sampling is the cheaper way.
_MOST_FREQUENCIES = 600
# Narrower formulas are quicker to enumerate, and wider ones to sample.
_WIDTHS_FOR_INTERACTIONS, _LARGEST_BLOCK = range(9, 31), 6

Solver = Callable[[], Floats]


def exact_solver(
    model: Model, inputs: pd.DataFrame, background: pd.DataFrame, times: Sequence[Duration | None]
) -> Solver | None:
    """What computes rows by variables by times, if the model is a forest or has one term for each input."""
    if isinstance(model, ComposedModel) and (game := _leaf_game(model, times)) and game.fits_a_mask:
        return lambda: forest_shap(game, model.encode(inputs), model.encode(background))
    if (model.gives_risk and model.link is None) or (others := _terms(model, background)) is None:
        return None
    own, centre = _terms(model, inputs), others.mean(axis=0)
    assert own is not None
    if not model.gives_risk:
        return lambda: (own - centre)[:, :, None]
    offsets = _offsets(model, float(model.score(background).mean()), times)
    additive = AdditiveGame(own - centre, others - centre, offsets, _link(model))
    return partial(additive_shap, additive) if _has_short_series(additive) else None


def interaction_solver(
    model: Model, inputs: pd.DataFrame, background: pd.DataFrame, times: Sequence[Duration | None]
) -> Solver | None:
    """The same for a linked sum whose interactions tie only a few inputs together. It is slower than `exact_solver`."""
    if not (model.gives_risk and model.link and len(model.inputs) in _WIDTHS_FOR_INTERACTIONS):
        return None
    pool = pd.concat([background, inputs], ignore_index=True)[list(model.inputs)]
    if not (terms := model.terms(pool)):
        return None
    blocks = [{name} for name in model.inputs]
    for names in filter(None, terms):
        joined = set[str]().union(*(block for block in blocks if not block.isdisjoint(names)))
        blocks = [joined, *(block for block in blocks if block.isdisjoint(names))]
    addends = np.column_stack([np.broadcast_to(values, len(pool)) for values in terms.values()])
    centre = float(model.score(background).mean())
    offsets = _offsets(model, centre, times) - centre
    bounds = AdditiveGame(addends, addends, offsets, _link(model))
    if max(map(len, blocks)) > _LARGEST_BLOCK or not _has_short_series(bounds):
        return None
    members = [[place for place, name in enumerate(model.inputs) if name in block] for block in blocks]
    return partial(interacting_shap, Mixtures(model.score, pool, len(background), 1), members, offsets, _link(model))


def _link(model: Model) -> Link:
    return LOGISTIC if model.link == "logistic" else PROPORTIONAL_HAZARDS


def _has_short_series(game: AdditiveGame) -> bool:
    return bool(np.isfinite(game.period)) and game.frequency_count <= _MOST_FREQUENCIES


def _terms(model: Model, inputs: pd.DataFrame) -> Floats | None:
    """Rows by inputs, unless some term is an interaction."""
    terms = model.terms(inputs)
    if terms is None or any(len(names) > 1 for names in terms):
        return None
    return np.column_stack([np.broadcast_to(terms.get((name,), 0.0), len(inputs)) for name in model.inputs])


def _offsets(model: Model, score: float, times: Sequence[Duration | None]) -> Floats:
    """The link's argument at that score. It is read where the risk is nearest a half, so that none is lost to
    rounding when the risk at the score itself is all but certain."""
    link, shifts = _link(model), np.arange(-40.0, 41.0, 2.0)
    risks = model.risk_from_score(score + shifts, times)
    best = np.abs(risks - 0.5).argmin(axis=0)
    with np.errstate(divide="ignore"):
        return link.inverse(risks[best, np.arange(len(times))]) - shifts[best]


def _leaf_game(model: ComposedModel, times: Sequence[Duration | None]) -> LeafGame | None:
    """Only where what is explained is itself the sum over trees: a booster's risk is a link away from it."""
    estimator = model.estimator
    if isinstance(estimator, Probability) or (isinstance(estimator, OnScore) and not model.gives_risk):
        estimator = estimator.inner
    if isinstance(estimator, SurvivalForest) and estimator is model.estimator:
        curves = estimator.leaf_risks(model.own_times(times)) / len(estimator.trees.roots)
    elif isinstance(estimator, TreeSum):
        curves = np.repeat(estimator.values[:, None], len(times), axis=1)
    else:
        return None
    return None if (model.origins < 0).any() else LeafGame(estimator.trees, curves, model.origins, len(model.inputs))
