"""Turns a fitted estimator into a model, and proves on made-up rows that the two predict alike."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...data.columns import level_key
from ...data.errors import InputError, quoted
from ..composed import ComposedModel
from ..model import Model
from ..parts.combining import Stack
from ..parts.steps import Columns
from .ensembles import calibrated, voting
from .lifelines_fitters import lifelines_model
from .pipelines import pipeline, unwrapped
from .trial import prove

_PLAIN_CLASSES = (["0", "1"], ["-1", "1"], ["false", "true"], ["no", "yes"], ["n", "y"])


def as_model(
    fitted: Any,
    X: Any = None,
    *,
    name: str | None = None,
    input_names: Sequence[str] | None = None,
    event_class: object = None,
    **description: Any,
) -> Model:
    """From scikit-learn, scikit-survival, XGBoost, LightGBM or lifelines.

    `X`, the development rows, adds their summaries and never the rows. It or `input_names` names the inputs of an
    estimator that was fitted on an array. `event_class` is the class that means the event, unless that is plain.
    Other keywords are those of a model file, such as `time_unit`, `outcome` and `intended_use`.
    """
    if isinstance(fitted, Model):
        description |= {"name": name} if name else {}
        return fitted.described(**description) if description else fitted
    name = name or type(unwrapped(fitted)[1]).__name__
    if X is not None and not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(X, columns=pd.Index(input_names or [f"x{place}" for place in range(np.shape(X)[1])]))
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        if type(fitted).__module__.startswith("lifelines."):
            model = lifelines_model(fitted, name, description.get("time_unit"))
        else:
            model = _converted(fitted, name, input_names or (None if X is None else list(X.columns)), event_class)
    if X is not None:
        X = X.rename(columns=str)
        inputs = {key: v.summarised(v.read(X[key])) if key in X else v for key, v in model.inputs.items()}
        description = {"inputs": inputs, "development": {"patients": len(X)}} | description
    return model.described(**description)


def _converted(fitted: Any, name: str, given: Sequence[str] | None, event_class: object) -> ComposedModel:
    transformers, last = unwrapped(fitted)
    convert = {"CalibratedClassifierCV": calibrated, "VotingClassifier": voting}.get(type(last).__name__, pipeline)
    model, levels, predict, _ = convert(transformers, last, name, given)
    prove(model, levels, predict)
    if _event_is_first_class(last, event_class):
        other = Stack(members=(model.estimator,), weights=-np.ones(1), intercept=1)
        model = ComposedModel(model.about, model.steps, other, model.learner)
    return _without_unused_inputs(model)


def _event_is_first_class(last: Any, event_class: object) -> bool:
    classes = [level_key(value) for value in np.asarray(getattr(last, "classes_", (0, 1))).tolist()]
    if event_class is None and classes in _PLAIN_CLASSES:
        return False
    if event_class is None or level_key(event_class) not in classes:
        raise InputError(
            f"The model's classes are {quoted(classes)}. Say which is the event with --event-class; that is an option "
            "of 'cohortlens model import', and `event_class` in Python."
        )
    return level_key(event_class) == classes[0]


def _without_unused_inputs(model: ComposedModel) -> ComposedModel:
    """A column that the pipeline drops, such as an identifier, need not be in the cohort."""
    used = np.unique(model.origins)
    if used[0] < 0 or len(used) == len(model.inputs):
        return model
    spread = np.zeros(len(model.inputs), int)
    spread[used] = np.arange(len(used))
    inputs = {key: variable for at, (key, variable) in enumerate(model.inputs.items()) if at in used}
    about = model.about.model_copy(update={"inputs": inputs})
    return ComposedModel(about, (Columns.chosen(spread), *model.steps), model.estimator, model.learner)
