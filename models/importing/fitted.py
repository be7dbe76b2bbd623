"""Turns a fitted estimator into a model, and proves on made-up rows that the two predict alike."""

import warnings
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...data.columns import label, level_key
from ...data.errors import InputError, quoted
from ...data.specifications import specify
from ...validation.arrays import Floats
from ..composed import ComposedModel
from ..description import Description
from ..model import Model
from ..parts.combining import Prepared, Stack
from ..parts.estimators import Calibrated, OnScore
from ..parts.part import Estimator, Step
from ..parts.steps import Columns
from .boosters.lightgbm_trees import lightgbm_source
from .boosters.xgboost_trees import xgboost_source
from .lifelines_fitters import lifelines_model
from .scikit.estimators import scikit_source
from .scikit.steps import Column, Preprocessing
from .source import Source, unsupported
from .trial import prove
from .typical import typical_values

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


class _Conversion(NamedTuple):
    """The model, with what `prove` needs to try it."""

    model: ComposedModel
    levels: dict[int, Sequence[Any]]
    predict: Callable[[pd.DataFrame], Floats]
    as_fitted: Callable[[pd.DataFrame], Any]


def _converted(fitted: Any, name: str, given: Sequence[str] | None, event_class: object) -> ComposedModel:
    transformers, last = _unwrapped(fitted)
    convert = {"CalibratedClassifierCV": _calibrated, "VotingClassifier": _voting}.get(type(last).__name__, _pipeline)
    model, levels, predict, _ = convert(transformers, last, name, given)
    prove(model, levels, predict)
    if _event_is_first_class(last, event_class):
        other = Stack(members=(model.estimator,), weights=-np.ones(1), intercept=1)
        model = ComposedModel(model.about, model.steps, other, model.learner)
    return _without_unused_inputs(model)


def _pipeline(transformers: list[Any], last: Any, name: str, given: Sequence[str] | None) -> _Conversion:
    source = _source(last)
    names, named = _input_names([*transformers, last][0], None if transformers else source.names, given)
    if transformers and source.levels:
        raise unsupported("a pipeline whose booster has categories of its own")
    preprocessing = Preprocessing({})
    columns = [Column(at, frozenset([at])) for at in range(len(names))]
    preprocessing.chain(transformers, columns)
    step, made = preprocessing.chain(transformers, columns)
    steps, estimator = _hoisted([step, preprocessing.as_numbers(made)], source.estimator)
    levels = {**preprocessing.levels, **source.levels}
    unhandled = set[int]().union(*(column.gaps for column in made if not source.takes_gaps))
    typical = typical_values(preprocessing.centres, levels, made, source.estimator)
    inputs = {
        key: {"missing": "exclude" if at in unhandled else "model", "typical": typical.get(at)}
        | ({"type": "category", "levels": list(map(label, levels[at]))} if at in levels else {})
        for at, key in enumerate(names)
    }
    about = specify(Description, {"name": name, "inputs": inputs}, "The model cannot be used")

    def as_fitted(frame: pd.DataFrame) -> Any:
        if source.levels or any(hasattr(transformer, "encoded_columns_") for transformer in transformers):
            frame = frame.astype({names[at]: pd.CategoricalDtype(pd.Index(own)) for at, own in levels.items()})
        return frame if named else frame.to_numpy()

    def predict(frame: pd.DataFrame) -> Floats:
        x = _transformed(as_fitted(frame), transformers)
        if hasattr(x, "toarray") and "XGBoost" in source.learner:
            raise unsupported("XGBoost on a sparse matrix, where zero means 'missing' (refit with sparse_threshold=0)")
        return source.predict(x)

    return _Conversion(ComposedModel(about, steps, estimator, source.learner), levels, predict, as_fitted)


def _calibrated(transformers: list[Any], last: Any, name: str, given: Sequence[str] | None) -> _Conversion:
    """A CalibratedClassifierCV is the mean of its folds' classifiers, each through its own calibration."""
    if last.method not in ("sigmoid", "isotonic"):
        raise unsupported(f"calibration by the method '{last.method}'")
    folds, members = [], list[Estimator]()
    for fold in last.calibrated_classifiers_:
        own, classifier = _unwrapped(fold.estimator)
        folds.append(found := _pipeline([*transformers, *own], classifier, name, given))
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
    return _averaged(folds[0], members, weights, f"a calibration of {folds[0].model.learner}", transformers, last)


def _voting(transformers: list[Any], last: Any, name: str, given: Sequence[str] | None) -> _Conversion:
    if last.voting != "soft":
        raise unsupported("a vote that gives no probability")
    voters = [_pipeline([*transformers, *own], one, name, given) for own, one in map(_unwrapped, last.estimators_)]
    if any(voter.levels != voters[0].levels for voter in voters):
        raise unsupported("a vote among models that read categories differently")
    strict = {key: v for voter in voters for key, v in voter.model.inputs.items() if v.missing == "exclude"}
    first = voters[0]._replace(model=voters[0].model.described(inputs={**voters[0].model.inputs, **strict}))
    weights = np.array(last._weights_not_none or [1] * len(voters), float)
    return _averaged(first, [v.model.as_member() for v in voters], weights, "an average of models", transformers, last)


def _averaged(
    first: _Conversion, members: list[Estimator], weights: Floats, learner: str, transformers: list[Any], last: Any
) -> _Conversion:
    mean = Stack(members=tuple(members), weights=weights / weights.sum())
    return first._replace(
        model=ComposedModel(first.model.about, (), mean, learner),
        predict=lambda frame: last.predict_proba(_transformed(first.as_fitted(frame), transformers))[:, 1],
    )


def _transformed(x: Any, transformers: list[Any]) -> Any:
    return reduce(lambda values, transformer: transformer.transform(values), transformers, x)


def _input_names(first: Any, recorded: Sequence[str] | None, given: Sequence[str] | None) -> tuple[list[str], bool]:
    """The names, and whether the estimator itself knows them."""
    own = recorded or getattr(first, "feature_names_in_", None)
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
    return names, own is not None


def _unwrapped(fitted: Any) -> tuple[list[Any], Any]:
    """A pipeline's transformers and its last step, from inside any search for its settings."""
    fitted = fitted.estimator if type(fitted).__name__ == "FrozenEstimator" else fitted
    fitted = getattr(fitted, "best_estimator_", fitted)
    if type(fitted).__name__ != "Pipeline":
        return [], fitted
    transformers, last = _unwrapped(fitted.steps[-1][1])
    # A resampler acts only in training.
    return [step for _, step in fitted.steps[:-1] if hasattr(step, "transform")] + transformers, last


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
