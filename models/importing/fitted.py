"""Turns a fitted estimator into a model, and proves on made-up rows that the two predict alike."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...data.columns import label, level_key
from ...data.errors import InputError, quoted
from ...data.specifications import specify
from ...data.variables import Variable
from ..composed import ComposedModel
from ..description import Description
from ..model import Model
from ..parts.combining import Prepared, Stack
from ..parts.estimators import OnScore
from ..parts.part import Estimator, Step
from ..parts.steps import Columns
from .lifelines_fitters import lifelines_model
from .lightgbm_trees import lightgbm_source
from .scikit_estimators import scikit_source
from .scikit_steps import Column, Preprocessing
from .source import Source, unsupported
from .xgboost_trees import xgboost_source

_PLAIN_CLASSES = (["0", "1"], ["-1", "1"], ["false", "true"], ["no", "yes"], ["n", "y"])
_TRIAL_ROWS = 60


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
    name = name or type(_unwrapped(fitted)[1]).__name__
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
    transformers, last = _unwrapped(fitted)
    source = _source(last)
    first = next((step for step in (*transformers, last) if step not in (None, "passthrough")), last)
    own = source.names if first is last and source.names else getattr(first, "feature_names_in_", None)
    if own is not None and all(column == f"Column_{place}" for place, column in enumerate(own)):
        own = None
    if own is None and given is None:
        raise InputError(
            "The model does not record the names of its inputs, so they cannot be matched to columns. Fit it on a "
            "DataFrame, or name them in order: cohortlens model import FILE --input NAME --input NAME."
        )
    names = [str(column) for column in (own if own is not None else given or ())]
    if len(set(names)) != (width := _width(first, len(names))):
        raise InputError(f"The model has {width} inputs, but {len(set(names))} were named. Name each, in order.")
    if transformers and source.levels:
        raise unsupported("a pipeline whose booster has categories of its own")
    preprocessing = Preprocessing({})
    for _ in range(2):
        step, made = preprocessing.chain(transformers, [Column(at, frozenset([at])) for at in range(len(names))])
    steps, estimator = _hoisted([step, preprocessing.as_numbers(made)], source.estimator)
    levels = {**preprocessing.levels, **source.levels}
    unhandled = set[int]().union(*(column.gaps for column in made if not source.takes_gaps))
    inputs = {
        key: {"missing": "exclude" if at in unhandled else "model"}
        | ({"type": "category", "levels": list(map(label, levels[at]))} if at in levels else {})
        for at, key in enumerate(names)
    }
    about = specify(Description, {"name": name, "inputs": inputs}, "The model cannot be used")
    model = ComposedModel(about, steps, estimator, source.learner)
    _prove(model, transformers, source, levels, named=own is not None)
    if _event_is_first_class(last, event_class):
        model = ComposedModel(
            about, steps, Stack(members=(estimator,), weights=-np.ones(1), intercept=1), model.learner
        )
    return _without_unused_inputs(model)


def _unwrapped(fitted: Any) -> tuple[list[Any], Any]:
    """A pipeline's transformers and its last step, from inside any search for its settings."""
    fitted = getattr(fitted, "best_estimator_", fitted)
    if type(fitted).__name__ != "Pipeline":
        return [], fitted
    transformers, last = _unwrapped(fitted.steps[-1][1])
    return [step for _, step in fitted.steps[:-1] if not hasattr(step, "fit_resample")] + transformers, last


def _width(first: Any, otherwise: int) -> int:
    count = getattr(first, "num_features", None) or getattr(first, "num_feature", None)
    return count() if count else getattr(first, "n_features_in_", otherwise)


def _source(last: Any) -> Source:
    library = type(last).__module__.partition(".")[0]
    if library not in ("sklearn", "sksurv", "xgboost", "lightgbm"):
        raise unsupported(f"a {type(last).__name__}")
    if hasattr(last, "get_params") and not hasattr(last, "n_features_in_"):
        raise InputError(f"The {type(last).__name__} has not been fitted. Fit it first.")
    if np.shape(getattr(last, "classes_", (0, 1))) != (2,):
        raise unsupported("a classifier that has other than two classes")
    return {"xgboost": xgboost_source, "lightgbm": lightgbm_source}.get(library, scikit_source)(last)


def _hoisted(steps: list[Step], estimator: Estimator) -> tuple[list[Step], Estimator]:
    """Moves a booster's own step to the front, so that `encode` gives the columns that its trees see."""
    if isinstance(estimator, OnScore) and isinstance(inner := estimator.inner, Prepared):
        return [*steps, inner.step], estimator.model_copy(update={"inner": inner.inner})
    return steps, estimator


def _event_is_first_class(last: Any, event_class: object) -> bool:
    classes = [level_key(value) for value in np.asarray(getattr(last, "classes_", (0, 1))).tolist()]
    if event_class is None and classes in _PLAIN_CLASSES:
        return False
    if event_class is None or level_key(event_class) not in classes:
        raise InputError(
            f"The model's classes are {quoted(classes)}. Say which is the event: cohortlens model import FILE "
            "--event-class CLASS, or `event_class` in Python."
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


def _prove(model: ComposedModel, transformers: list[Any], source: Source, levels: dict[int, Any], named: bool) -> None:
    """Guards against a setting or a library version that the conversion does not know."""
    random, theirs, ours = np.random.default_rng(0), {}, {}
    for at, (name, variable) in enumerate(model.inputs.items()):
        theirs[name], ours[name] = _trial_column(variable, levels.get(at), random)
        if at in levels and (at in source.levels or any(hasattr(step, "encoded_columns_") for step in transformers)):
            theirs[name] = pd.Categorical(theirs[name], levels[at])
    x = pd.DataFrame(theirs) if named else pd.DataFrame(theirs).to_numpy()
    for transformer in transformers:
        x = x if transformer in (None, "passthrough") else transformer.transform(x)
    if hasattr(x, "toarray") and "XGBoost" in source.learner:
        raise unsupported("XGBoost on a sparse matrix, where zero means 'missing' (set sparse_threshold=0 and refit)")
    inputs = pd.DataFrame(ours)
    found = model.risk(inputs, [None])[:, 0] if model.gives_risk and not model.times else model.score(inputs)
    if not np.allclose(found, source.predict(x), rtol=1e-6, atol=1e-6):
        raise unsupported(f"{source.learner} with these settings: its own predictions could not be reproduced")


def _trial_column(variable: Variable, levels: Sequence[Any] | None, random: np.random.Generator) -> tuple[Any, Any]:
    """Made-up values as the estimator takes them and as the model does: small counts and all sizes of number."""
    if levels is None:
        sizes = (10 ** random.uniform(-1, 2.5, _TRIAL_ROWS)).round(2)
        values = np.where(random.random(_TRIAL_ROWS) < 0.3, random.integers(1, 4, _TRIAL_ROWS), sizes)
        return values, values
    codes = random.integers(len(levels), size=_TRIAL_ROWS)
    return pd.Series(levels).to_numpy()[codes], pd.Categorical(np.array(variable.levels)[codes], variable.levels)
