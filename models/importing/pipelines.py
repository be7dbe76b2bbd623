"""Converts one estimator with the preprocessing before it."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...data.columns import label
from ...data.errors import InputError
from ...data.specifications import specify
from ...validation.arrays import Floats
from ..composed import ComposedModel
from ..description import Description
from ..parts.combining import Prepared
from ..parts.estimators import OnScore
from ..parts.part import Estimator, Step
from .boosters.lightgbm_trees import lightgbm_source
from .boosters.xgboost_trees import xgboost_source
from .scikit.estimators import scikit_source
from .scikit.steps import Column, Preprocessing
from .source import Source, not_fitted, unsupported
from .typical import typical_values


class Conversion(NamedTuple):
    """The model, with what `prove` needs to try it."""

    model: ComposedModel
    levels: dict[int, Sequence[Any]]
    predict: Callable[[pd.DataFrame], Floats]
    as_fitted: Callable[[pd.DataFrame], Any]


def pipeline(transformers: list[Any], last: Any, name: str, given: Sequence[str] | None) -> Conversion:
    source = _source(last)
    names, named = _input_names([*transformers, last][0], None if transformers else source.names, given)
    if transformers and source.levels:
        raise unsupported("a pipeline whose booster has categories of its own")
    preprocessing = Preprocessing()
    columns = [Column(at, frozenset([at])) for at in range(len(names))]
    preprocessing.chain(transformers, columns)
    step, made = preprocessing.chain(transformers, columns)
    steps, estimator = _hoisted([step, preprocessing.as_numbers(made)], source.estimator)
    levels = {**preprocessing.levels, **source.levels}
    unhandled = preprocessing.needed.union(*(column.gaps for column in made if not source.takes_gaps))
    typical = typical_values(preprocessing.centres, levels, made, source.estimator)
    inputs = {
        key: {"missing": "exclude" if at in unhandled else "model", "typical": typical.get(at)}
        | ({"type": "category", "levels": list(map(label, levels[at]))} if at in levels else {})
        for at, key in enumerate(names)
    }
    about = specify(Description, {"name": name, "inputs": inputs}, "The model cannot be used")

    def as_fitted(frame: pd.DataFrame) -> Any:
        for column in (names[at] for at in preprocessing.gap_is_none):
            frame = frame.assign(**{column: np.where(frame[column].isna(), np.array(None), frame[column])})
        if source.levels or any(hasattr(transformer, "encoded_columns_") for transformer in transformers):
            frame = frame.astype({names[at]: pd.CategoricalDtype(pd.Index(own)) for at, own in levels.items()})
        return frame if named else frame.to_numpy()

    def predict(frame: pd.DataFrame) -> Floats:
        x = transformed(as_fitted(frame), transformers)
        if hasattr(x, "toarray") and "XGBoost" in source.learner:
            raise unsupported("XGBoost on a sparse matrix, where zero means 'missing' (refit with sparse_threshold=0)")
        return source.predict(x)

    return Conversion(ComposedModel(about, steps, estimator, source.learner), levels, predict, as_fitted)


def transformed(x: Any, transformers: list[Any]) -> Any:
    return reduce(lambda values, transformer: transformer.transform(values), transformers, x)


def _input_names(first: Any, recorded: Sequence[str] | None, given: Sequence[str] | None) -> tuple[list[str], bool]:
    """The names, and whether the estimator itself knows them."""
    own = recorded or getattr(first, "feature_names_in_", None)
    if own is not None and all(column == f"Column_{place}" for place, column in enumerate(own)):
        own = None
    if own is None and given is None:
        raise InputError(
            "The model does not record the names of its inputs, so they cannot be matched to columns. Fit it on a "
            "DataFrame, or name them in order with --input; 'cohortlens model import' takes it once for each."
        )
    names = [str(column) for column in (own if own is not None else given or ())]
    if len(set(names)) != (width := _width(first, len(names))):
        raise InputError(f"The model has {width} inputs, but {len(set(names))} were named. Name each, in order.")
    return names, own is not None


def unwrapped(fitted: Any) -> tuple[list[Any], Any]:
    """A pipeline's transformers and its last step, from inside any search for its settings."""
    fitted = fitted.estimator if type(fitted).__name__ == "FrozenEstimator" else fitted
    fitted = getattr(fitted, "best_estimator_", fitted)
    if type(fitted).__module__ == "sksurv.metrics":  # A wrapper that gives a search another measure.
        fitted = getattr(fitted, "estimator_", fitted)
    if type(fitted).__name__ != "Pipeline":
        return [], fitted
    transformers, last = unwrapped(fitted.steps[-1][1])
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
        raise not_fitted(last)
    if np.shape(getattr(last, "classes_", (0, 1))) != (2,):
        raise unsupported("a classifier that has other than two classes")
    return {"xgboost": xgboost_source, "lightgbm": lightgbm_source}.get(library, scikit_source)(last)


def _hoisted(steps: list[Step], estimator: Estimator) -> tuple[list[Step], Estimator]:
    """Moves a booster's own step to the front, so that `encode` gives the columns that its trees see."""
    if isinstance(estimator, OnScore) and isinstance(inner := estimator.inner, Prepared):
        return [*steps, inner.step], estimator.model_copy(update={"inner": inner.inner})
    return steps, estimator
