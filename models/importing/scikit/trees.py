"""The trees, forests and boosters of scikit-learn and scikit-survival."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ....validation.arrays import Floats
from ...parts.estimators import Probability
from ...parts.part import Estimator
from ...parts.trees import SurvivalForest, Trees, TreeSum
from ..source import unsupported


def _flattened(trees: Sequence[Any]) -> Trees:
    arrays = [(t.children_left, t.children_right, t.feature, t.threshold, t.missing_go_to_left) for t in trees]
    return Trees.joined(arrays, single=True)


def _members(fitted: Any) -> list[Any]:
    return [member.tree_ for member in np.ravel(np.array(getattr(fitted, "estimators_", [fitted]), dtype=object))]


def _leaf_values(trees: Sequence[Any], value: Callable[[Floats], Floats]) -> list[Floats]:
    return [value(tree.value[tree.children_left < 0]) for tree in trees]


def forest_probability(fitted: Any) -> Estimator:
    """A classification tree's or forest's probability of its second class."""
    trees = _members(fitted)
    shares = np.concatenate(_leaf_values(trees, lambda value: value[:, 0, 1] / value[:, 0].sum(axis=1)))
    return Probability(inner=TreeSum(trees=_flattened(trees), values=shares / len(trees)))


def boosted_margin(fitted: Any, factor: float = 1.0) -> TreeSum:
    """Gradient boosting from either library. scikit-survival rescales each tree after dropout."""
    if fitted.init not in (None, "zero"):
        raise unsupported("gradient boosting that starts from another estimator")
    trees = _members(fitted)
    weights = factor * fitted.learning_rate * getattr(fitted, "_scale", np.ones(len(trees)))[: len(trees)]
    values = [w * leaves for w, leaves in zip(weights, _leaf_values(trees, lambda value: value[:, 0, 0]), strict=True)]
    start = fitted._raw_predict_init(np.zeros((1, fitted.n_features_in_), np.float32))[0, 0]
    return TreeSum(trees=_flattened(trees), values=np.concatenate(values), intercept=factor * start)


def histogram_margin(fitted: Any) -> TreeSum:
    if fitted.is_categorical_ is not None:
        raise unsupported("histogram gradient boosting with categories of its own (one-hot encode them instead)")
    listed = [predictors[0].nodes for predictors in fitted._predictors]
    arrays = [
        (np.where(n["is_leaf"], -1, n["left"].astype(int)), n["right"].astype(int))
        + (n["feature_idx"], n["num_threshold"], n["missing_go_to_left"])
        for n in listed
    ]
    values = np.concatenate([nodes["value"][nodes["is_leaf"] > 0] for nodes in listed])
    return TreeSum(
        trees=Trees.joined(arrays, single=False), values=values, intercept=fitted._baseline_prediction.item()
    )


def survival_forest(fitted: Any) -> Estimator:
    """The score is scikit-survival's: the cumulative hazard summed over the event times."""
    trees = _members(fitted)
    if fitted.low_memory:
        scores = np.concatenate(_leaf_values(trees, lambda value: value[:, 0, 0]))
        return TreeSum(trees=_flattened(trees), values=scores / len(trees))
    leaves, times, rises, scores, first = [], [], [], [], 0
    for tree in trees:  # One at a time: all the curves together can fill memory.
        value = tree.value[tree.children_left < 0]
        rise = -np.diff(value[:, :, 1], axis=1, prepend=1.0)
        leaf, time = np.nonzero(rise)
        leaves.append(first + leaf)
        times.append(time)
        rises.append(rise[leaf, time])
        scores.append(value[:, fitted.is_event_time_, 0].sum(axis=1))
        first += len(value)
    return SurvivalForest(
        trees=_flattened(trees),
        times=np.asarray(fitted.unique_times_, float),
        step_leaf=np.concatenate(leaves),
        step_time=np.concatenate(times),
        step_rise=np.concatenate(rises),
        leaf_scores=np.concatenate(scores),
    )
