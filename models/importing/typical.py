"""A roughly central value for each input, from what a fitted estimator happens to have kept."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...data.columns import label
from ..archive import parts_within
from ..parts.part import Estimator
from ..parts.trees import Trees
from .scikit.steps import Column

_BEYOND_ANY_VALUE = 1e30


def typical_values(
    centres: Mapping[int, Any], levels: Mapping[int, Sequence[Any]], columns: list[Column], estimator: Estimator
) -> dict[int, float | str]:
    """By the input's place: what its scaler or imputer learned, or else the median of the trees' splits on it, or
    the first of its levels. `columns` are those that the estimator receives. A bare regression has kept nothing."""
    found = {**_median_splits(columns, estimator), **centres}
    numbers = {at: float(f"{value:.3g}") for at, value in found.items() if at not in levels}
    return numbers | {at: label(centres[at] if centres.get(at) in own else own[0]) for at, own in levels.items()}


def _median_splits(columns: list[Column], estimator: Estimator) -> dict[int, float]:
    found = {}
    for trees in (part for part in parts_within((estimator,)) if isinstance(part, Trees)):
        # A split of the missing from the rest has a huge threshold, and a leaf has none.
        real = (trees.left >= 0) & (np.abs(trees.threshold) < _BEYOND_ANY_VALUE)
        features, thresholds = trees.feature[real], trees.threshold[real]
        for place, column in enumerate(columns):
            if column.input is not None:
                own = thresholds[features == place]
                # An input that is never split on has no effect, so any value serves.
                found[column.input] = round(float(np.median(own)), 12) if len(own) else 0.0
    return found
