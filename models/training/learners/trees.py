"""Trees as learners: our forest, XGBoost and LightGBM. Boosters take their gradients from the one likelihood, so that
Cox boosting has Efron's ties and honours weights."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ....validation.arrays import Floats
from ...importing.boosters.lightgbm_trees import lightgbm_margin
from ...importing.boosters.xgboost_trees import xgboost_margin
from ...parts.estimators import Probability
from ...parts.part import Estimator
from ...parts.trees import SurvivalForest, Trees, TreeSum
from ..fitted import Fitted, Settings, with_risk
from ..sample import Sample
from .forest import grow_forest
from .likelihood import Likelihood

MOST_LEAVES = 2_000
# A leaf without events is not a risk of zero: each leaf leans this far towards the overall rate.
LEANING = 0.01


def fit_forest(sample: Sample, settings: Settings, seed: int) -> Fitted:
    """With one tree, a plain decision tree: every row, and every column at each node."""
    count, rows = int(settings["trees"]), len(sample.x)
    grown = grow_forest(
        sample.x,
        sample.outcome,
        sample.times,
        trees=count,
        tried=int(np.ceil(sample.x.shape[1] ** settings["tried_power"])),
        leaf=max(min(int(settings["leaf"]), max(rows // 6, 5)), rows // MOST_LEAVES),
        depth=int(settings.get("depth", 64)),
        bootstrap=count > 1,
        seed=seed,
    )
    trees = Trees.joined(
        [(t.left, t.left + 1, t.feature, t.threshold, np.zeros(len(t.left), bool)) for t in grown], single=True
    )
    risk, gain = np.concatenate([tree.risk for tree in grown]), np.sum([tree.gain for tree in grown], axis=0)
    if not sample.binary:
        return Fitted(SurvivalForest.of(trees, sample.times, 1 - risk, between_times=False), gain)
    values = ((1 - LEANING) * risk[:, 0] + LEANING * _event_rate(sample)) / count
    return Fitted(Probability(inner=TreeSum(trees=trees, values=values)), gain)


def fit_xgboost(sample: Sample, settings: Settings, seed: int) -> Fitted:
    import xgboost

    parameters = {
        "max_depth": int(settings["depth"]),
        "eta": settings["rate"],
        "subsample": settings["row_share"],
        "colsample_bytree": settings["column_share"],
        "lambda": settings["ridge"],
        "alpha": settings["lasso"],
        "gamma": settings["least_gain"],
        "min_child_weight": 3,
        "max_delta_step": 2,
        "max_bin": 64,
        "base_score": 0.0,
        "nthread": 1,
        "seed": seed,
        "disable_default_eval_metric": True,
    }
    data, objective = xgboost.DMatrix(sample.x, nthread=1), _objective(sample)
    booster = xgboost.train(parameters, data, int(settings["rounds"]), obj=objective)
    gains: dict[str, Any] = booster.get_score(importance_type="total_gain")
    return _boosted(
        xgboost_margin(booster), sample, np.array([gains.get(f"f{c}", 0) for c in range(sample.x.shape[1])])
    )


def fit_lightgbm(sample: Sample, settings: Settings, seed: int) -> Fitted:
    """Given a `depth` and no ridge, it is Friedman's stochastic gradient boosting machine."""
    import lightgbm

    # LightGBM cannot take custom gradients when no column varies.
    if not np.ptp(sample.x, axis=0).any():
        return fit_forest(sample, {"trees": 1, "tried_power": 1, "leaf": 5}, seed)
    depth = int(settings.get("depth", -1))
    parameters = {
        "max_depth": depth,
        "num_leaves": int(settings["leaves"] if depth < 0 else 2**depth),
        "learning_rate": settings["rate"],
        "bagging_fraction": settings["row_share"],
        "bagging_freq": 1,
        "feature_fraction": settings.get("column_share", 1),
        "lambda_l2": settings.get("ridge", 0),
        "min_data_in_leaf": int(settings["leaf"]),
        "max_delta_step": 2,
        "max_bin": 63,
        "feature_pre_filter": False,
        "num_threads": 1,
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "verbose": -1,
    }
    booster = lightgbm.Booster(parameters | {"objective": "none"}, lightgbm.Dataset(sample.x, params=parameters))
    objective = _objective(sample)
    for _ in range(int(settings["rounds"])):
        booster.update(fobj=objective)
    return _boosted(lightgbm_margin(booster), sample, booster.feature_importance("gain"))


def _event_rate(sample: Sample) -> float:
    return float(np.clip(np.average(sample.outcome.status == 1, weights=sample.outcome.weight), 1e-6, 1 - 1e-6))


def _start(sample: Sample) -> float:
    rate = _event_rate(sample)
    return float(np.log(rate / (1 - rate))) if sample.binary else 0.0


def _objective(sample: Sample) -> Callable[[Floats, Any], tuple[Floats, Floats]]:
    likelihood = Likelihood(replace(sample.outcome, weight=sample.outcome.weight / sample.outcome.weight.mean()))
    start, back = _start(sample), np.argsort(likelihood.order)

    def gradients(margin: Floats, _: Any) -> tuple[Floats, Floats]:
        _, residual, curvature = likelihood.at(margin.ravel()[likelihood.order] + start)
        return -residual[back], curvature[back] + 1e-9

    return gradients


def _boosted(margin: Estimator, sample: Sample, gain: Floats) -> Fitted:
    assert isinstance(margin, TreeSum)
    scorer = TreeSum(trees=margin.trees, values=margin.values.astype(float), intercept=_start(sample))
    return Fitted(with_risk(scorer, sample), gain)
