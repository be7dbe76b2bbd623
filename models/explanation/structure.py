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
from .additive import LOGISTIC, PROPORTIONAL_HAZARDS, AdditiveGame, additive_shap
from .forest import LeafGame, forest_shap

# Beyond this the sums span hundreds of units, which no clinical model does, and sampling is the cheaper way.
_MOST_FREQUENCIES = 600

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
    additive = AdditiveGame(
        own - centre, others - centre, offsets, LOGISTIC if model.link == "logistic" else PROPORTIONAL_HAZARDS
    )
    usable = np.isfinite(additive.period) and additive.frequency_count <= _MOST_FREQUENCIES
    return partial(additive_shap, additive) if usable else None


def _terms(model: Model, inputs: pd.DataFrame) -> Floats | None:
    """Rows by inputs, unless some term is an interaction."""
    terms = model.terms(inputs)
    if terms is None or any(len(names) > 1 for names in terms):
        return None
    return np.column_stack([np.broadcast_to(terms.get((name,), 0.0), len(inputs)) for name in model.inputs])


def _offsets(model: Model, score: float, times: Sequence[Duration | None]) -> Floats:
    """The link's argument at that score. It is read where the risk is nearest a half, so that none is lost to
    rounding when the risk at the score itself is all but certain."""
    link, shifts = LOGISTIC if model.link == "logistic" else PROPORTIONAL_HAZARDS, np.arange(-40.0, 41.0, 2.0)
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
