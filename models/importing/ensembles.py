"""Converts classifiers that average others: calibrated folds, and soft votes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...validation.arrays import Floats
from ..composed import ComposedModel
from ..parts.combining import Stack
from ..parts.estimators import Calibrated
from ..parts.part import Estimator
from .pipelines import Conversion, pipeline, transformed, unwrapped
from .source import unsupported


def calibrated(transformers: list[Any], last: Any, name: str, given: Sequence[str] | None) -> Conversion:
    """A CalibratedClassifierCV is the mean of its folds' classifiers, each through its own calibration."""
    if last.method not in ("sigmoid", "isotonic"):
        raise unsupported(f"calibration by the method '{last.method}'")
    folds, members = [], list[Estimator]()
    for fold in last.calibrated_classifiers_:
        own, classifier = unwrapped(fold.estimator)
        folds.append(found := pipeline([*transformers, *own], classifier, name, given))
        if found.levels != folds[0].levels:
            raise unsupported("a calibrated classifier whose folds saw different categories")
        curve, of_risk = fold.calibrators[0], not hasattr(fold.estimator, "decision_function")
        shape = (
            {"slope": -curve.a_, "intercept": -curve.b_}
            if last.method == "sigmoid"
            else {"knots": curve.X_thresholds_, "risks": curve.y_thresholds_}
        )
        members.append(Calibrated(inner=found.model.as_member(), of_risk=of_risk, **shape))
    weights = np.ones(len(members))
    return _averaged(folds, members, weights, f"a calibration of {folds[0].model.learner}", transformers, last)


def voting(transformers: list[Any], last: Any, name: str, given: Sequence[str] | None) -> Conversion:
    if last.voting != "soft":
        raise unsupported("a vote that gives no probability")
    voters = [pipeline([*transformers, *own], one, name, given) for own, one in map(unwrapped, last.estimators_)]
    if any(voter.levels != voters[0].levels for voter in voters):
        raise unsupported("a vote among models that read categories differently")
    weights = np.array(last._weights_not_none or [1] * len(voters), float)
    return _averaged(voters, [v.model.as_member() for v in voters], weights, "an average of models", transformers, last)


def _averaged(
    parts: list[Conversion], members: list[Estimator], weights: Floats, learner: str, transformers: list[Any], last: Any
) -> Conversion:
    """An input may be missing only if every part copes with that."""
    first = parts[0]
    strict = {key: v for part in parts for key, v in part.model.inputs.items() if v.missing == "exclude"}
    about = first.model.about.model_copy(update={"inputs": {**first.model.inputs, **strict}})
    mean = Stack(members=tuple(members), weights=weights / weights.sum())
    return first._replace(
        model=ComposedModel(about, (), mean, learner),
        predict=lambda frame: last.predict_proba(transformed(first.as_fitted(frame), transformers))[:, 1],
    )
