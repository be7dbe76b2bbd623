"""XGBoost boosters, read from their JSON form."""

import json
from typing import Any

import numpy as np

from ....data.errors import InputError
from ...parts.estimators import Hazards, Logistic
from ...parts.part import Estimator, require
from ...parts.trees import Trees, TreeSum
from ..source import Source, unsupported
from .category_splits import CategorySplits

_LOGISTIC = ("binary:logistic", "reg:logistic")


def xgboost_margin(booster: Any) -> Estimator:
    """Its score is `booster.predict(..., output_margin=True)`."""
    return _margin(_learner(booster))


def xgboost_source(fitted: Any) -> Source:
    """From a Booster, or from one of the scikit-learn wrappers, which predict with their best iteration."""
    import xgboost

    booster = fitted if isinstance(fitted, xgboost.Booster) else fitted.get_booster()
    if (missing := getattr(fitted, "missing", None)) is not None and not np.isnan(missing):
        raise unsupported("an XGBoost model that takes a number to mean 'missing'")
    if (booster is not fitted or booster.attr("scikit_learn")) and booster.attr("best_iteration"):
        booster = booster[: int(booster.attr("best_iteration") or 0) + 1]
    learner = _learner(booster)
    objective = learner["objective"]["name"]
    if objective not in (*_LOGISTIC, "binary:logitraw", "survival:cox", "survival:aft"):
        raise unsupported(f"an XGBoost model with the objective '{objective[:40]}'")
    sign = -1 if objective == "survival:aft" else 1
    estimator = _margin(learner, sign)
    if objective != "survival:aft":
        estimator = Hazards(inner=estimator) if objective == "survival:cox" else Logistic(inner=estimator)

    def predict(x: Any) -> Any:
        margin = booster.predict(xgboost.DMatrix(x, enable_categorical=True), output_margin=True).astype(float)
        return estimator.risk_from_score(margin, np.empty(0))[:, 0] if estimator.gives_risk else sign * margin

    return Source(estimator, "an XGBoost model", predict, learner["feature_names"] or None, _levels(learner), True)


def _learner(booster: Any) -> dict[str, Any]:
    return json.loads(bytes(booster.save_raw("json")))["learner"]


def _model(learner: dict[str, Any]) -> dict[str, Any]:
    kind = learner["gradient_booster"]
    return kind.get("gbtree", kind)["model"]


def _margin(learner: dict[str, Any], sign: int = 1) -> Estimator:
    settings, kind = learner["learner_model_param"], learner["gradient_booster"]
    if kind["name"] == "gblinear" or int(settings["num_class"]) > 1 or int(settings.get("num_target", 1)) > 1:
        raise unsupported("a linear XGBoost model, or one with several outputs")
    splits = CategorySplits(int(settings["num_feature"]), members_go_left=False)
    listed = _model(learner)["trees"]
    weights = kind.get("weight_drop") or [1.0] * len(listed)
    trees, values = [], []
    for tree, weight in zip(listed, weights, strict=True):
        left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
        feature, condition = np.array(tree["split_indices"]), np.array(tree["split_conditions"], np.float32)
        # XGBoost goes left below its threshold, which is at or below the 32-bit number before it.
        threshold = np.nextafter(condition, np.float32(-np.inf)).astype(float)
        sets = zip(tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"], strict=True)
        for node, start, size in sets:
            feature[node] = splits.column(int(feature[node]), tree["categories"][start : start + size])
            threshold[node] = splits.THRESHOLD
        order = _parents_first(left, right)
        place = np.full(len(left) + 1, -1)
        place[order] = np.arange(len(order))
        gaps = np.array(tree["default_left"])[order]
        trees.append((place[left[order]], place[right[order]], feature[order], threshold[order], gaps))
        values.append(condition[order][left[order] < 0] * np.float32(sign * weight))
    intercept = sign * _base_margin(np.float32(settings["base_score"].strip("[]")), learner["objective"]["name"])
    summed = TreeSum(trees=Trees.joined(trees, single=True), values=np.concatenate(values), intercept=intercept)
    return splits.before(summed)


def _parents_first(left: Any, right: Any) -> list[int]:
    """The nodes that can be reached. Pruning leaves others behind, and reuses their numbers."""
    order = [0]
    for node in order:
        if left[node] >= 0:
            order += [left[node], right[node]]
        require(len(order) <= len(left), "its trees are damaged")
    return order


def _base_margin(base: np.float32, objective: str) -> float:
    if objective in _LOGISTIC:
        return float(-np.log(1 / base - 1))
    return float(np.log(base) if objective.startswith("survival:") else base)


def _levels(learner: dict[str, Any]) -> dict[int, list[Any]]:
    encodings, levels = _model(learner).get("cats", {}).get("enc", []), {}
    for place in (place for place, kind in enumerate(learner["feature_types"]) if kind == "c"):
        if place >= len(encodings):
            raise InputError(
                "The XGBoost model does not record its categories. Fit it again with XGBoost 3.1 or later."
            )
        values, offsets = encodings[place]["values"], encodings[place].get("offsets")
        if offsets:
            text = bytes(value % 256 for value in values)
            if not text.isascii():
                raise unsupported("XGBoost categories with letters outside ASCII, which XGBoost records incompletely")
            values = [text[start:end].decode() for start, end in zip(offsets, offsets[1:], strict=False)]
        levels[place] = values
    return levels
