"""LightGBM boosters, read from their text form."""

import re
from typing import Any

import numpy as np

from ....data.errors import InputError
from ...parts.estimators import Logistic
from ...parts.part import Estimator
from ...parts.trees import Trees, TreeSum
from ..source import Source, unsupported
from .category_splits import CategorySplits

# The bits of a split's decision_type.
_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8


def lightgbm_margin(booster: Any, factor: float = 1.0) -> Estimator:
    """Its score is `factor` times the booster's raw score."""
    head, *listed = _sections(booster)
    if int(head["num_tree_per_iteration"]) > 1 or any(tree.get("is_linear") == "1" for tree in listed):
        raise unsupported("a LightGBM model with several outputs, or with linear trees")
    splits = CategorySplits(booster.num_feature(), members_go_left=True)
    trees = Trees.joined([_tree(tree, splits) for tree in listed], single=False)
    values = np.concatenate([np.array(tree["leaf_value"].split(), float) for tree in listed])
    factor /= len(listed) if "average_output" in head else 1
    return splits.before(TreeSum(trees=trees, values=values * factor))


def lightgbm_source(fitted: Any) -> Source:
    """From a Booster or an LGBMClassifier."""
    booster = getattr(fitted, "booster_", fitted)
    head = _sections(booster)[0]
    objective = head.get("objective", "custom")
    if not (found := re.fullmatch(r"binary sigmoid:(\S+)|cross_entropy", objective)):
        raise unsupported(f"a LightGBM model with the objective '{objective[:40]}'")
    estimator = Logistic(inner=lightgbm_margin(booster, float(found[1] or 1)))
    names = booster.feature_name()
    named = names != [f"Column_{place}" for place in range(len(names))]
    return Source(estimator, "a LightGBM model", booster.predict, names if named else None, _levels(booster), True)


def _sections(booster: Any) -> list[dict[str, str]]:
    """The header's settings, and then each tree's."""
    text = booster.model_to_string().partition("\nend of trees")[0]
    return [dict(re.findall(r"^(\w+)=?(.*)$", part, re.M)) for part in re.split(r"\nTree=\d+\n", text)]


def _tree(tree: dict[str, str], splits: CategorySplits) -> tuple[Any, Any, Any, Any, Any]:
    """The splits in LightGBM's order, and then the leaves."""

    def numbers(key: str, kind: type = int) -> Any:
        return np.array([kind(word) for word in tree.get(key, "").split()], kind)

    feature, threshold, decision = numbers("split_feature"), numbers("threshold", float), numbers("decision_type")
    if (decision & _ZERO_IS_MISSING).any():
        raise unsupported("a LightGBM model that takes zero to mean 'missing'")
    # Where training saw no gap, LightGBM reads one as zero.
    missing_left = np.where(decision & _NAN_IS_MISSING, (decision & _DEFAULT_LEFT) > 0, threshold >= 0)
    bounds, words = numbers("cat_boundaries"), numbers("cat_threshold").astype("<u4")
    for node in np.flatnonzero(decision & _CATEGORICAL):
        bits = words[bounds[int(threshold[node])] : bounds[int(threshold[node]) + 1]].view(np.uint8)
        codes = np.flatnonzero(np.unpackbits(bits, bitorder="little")).tolist()
        feature[node], threshold[node] = splits.column(int(feature[node]), codes), splits.THRESHOLD
        missing_left[node] = False
    left, right = (np.where(c < 0, len(feature) + ~c, c) for c in (numbers("left_child"), numbers("right_child")))
    leaves = np.full(len(feature) + 1, -1)
    left, right, feature, threshold = (np.append(array, leaves) for array in (left, right, feature, threshold))
    return left, right, feature, threshold, np.append(missing_left, leaves > 0)


def _levels(booster: Any) -> dict[int, list[Any]]:
    """LightGBM lists the levels of a frame's categorical columns without saying which columns they were."""
    if not (listed := booster.pandas_categorical):
        return {}
    found = re.search(r"\n\[categorical_feature: ([\d,]*)\]", booster.model_to_string())
    places = sorted(int(place) for place in (found[1] if found else "").split(",") if place)
    if len(places) != len(listed):
        raise InputError(
            "The LightGBM model does not record which columns its categories belong to. Fit it again with unordered "
            "categories, and ordered ones as numbers."
        )
    return dict(zip(places, listed, strict=True))
