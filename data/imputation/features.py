"""Columns as an imputation model sees them: values that can be filled in, and numbers to predict from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ..errors import InputError

MOST_INDICATORS = 30
_KNOTS = 256


@dataclass(frozen=True)
class Feature:
    """A number, or a category whose values are places among `levels`. `typical` is the median or the mode.

    Numbers predict through their normal scores, which tames skewed laboratory values and outliers.
    """

    name: str
    levels: pd.Index | None
    typical: float
    knots: Floats
    scores: Floats

    @classmethod
    def of(cls, column: pd.Series, *, is_category: bool = False) -> "Feature":
        """Learn from the recorded values. A number with only two values is a category too."""
        from scipy.special import ndtri

        name, recorded = str(column.name), column.dropna()
        if is_category or has_levels(column):
            return cls(name, commonest_first(column), 0.0, np.empty(0), np.empty(0))
        values, counts = np.unique(recorded.to_numpy(dtype=float), return_counts=True)
        ranks = (np.cumsum(counts) - counts / 2) / len(recorded)
        kept = np.unique(np.linspace(0, len(values) - 1, _KNOTS).round().astype(int))
        return cls(name, None, float(recorded.median()), values[kept], ndtri(ranks[kept]))

    @property
    def width(self) -> int:
        return 1 if self.levels is None else min(len(self.levels) - 1, MOST_INDICATORS)

    def values(self, column: pd.Series) -> Floats:
        """The column as numbers or level places, NaN where it is missing."""
        return np.array(column, dtype=float) if self.levels is None else level_places(column, self.levels)

    def encode(self, values: Floats) -> Floats:
        """One row for each of its `width` predictors. The commonest level is the reference."""
        if self.levels is None:
            return np.interp(values, self.knots, self.scores).astype(np.float32)[None]
        return values == np.arange(1, self.width + 1)[:, None]

    def fill(self, column: pd.Series, values: Floats) -> pd.Series:
        """The column with its missing cells, in order, taking these values."""
        return with_gaps_filled(column, values, self.levels)


def with_gaps_filled(column: pd.Series, values: Floats, levels: pd.Index | None) -> pd.Series:
    """The column with its missing cells, in order, taking these numbers, or these places among the levels."""
    gaps = column.isna().to_numpy()
    if levels is None or column.dtype != "category":
        filled = column.to_numpy(copy=True)
        filled[gaps] = values if levels is None else levels.to_numpy()[values.astype(int)]
        return pd.Series(filled, index=column.index, name=column.name)
    categories = column.cat.categories.append(levels[~levels.isin(column.cat.categories)].astype(object))
    codes = column.cat.codes.to_numpy(dtype=np.int64)
    codes[gaps] = categories.get_indexer(levels)[values.astype(int)]
    filled = pd.Categorical.from_codes(cast(Sequence[int], codes), categories, column.cat.ordered)
    return pd.Series(filled, index=column.index, name=column.name)


def commonest_first(column: pd.Series) -> pd.Index:
    """The recorded values, by falling frequency."""
    codes, levels = pd.factorize(column)
    if not len(levels):
        raise InputError(f"'{column.name}' has no recorded value to impute from. Fill it in, or leave it out.")
    return pd.Index(np.asarray(levels)[np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")])


def level_places(column: pd.Series, levels: pd.Index) -> Floats:
    """Each row's place among the levels, NaN where it is missing. An unseen level counts as the first."""
    codes, found = pd.factorize(column)
    return np.append(np.maximum(levels.get_indexer(pd.Index(np.asarray(found))), 0), np.nan)[codes]


def has_levels(column: pd.Series) -> bool:
    """Text, or a number with at most two values."""
    return column.dtype.kind not in "fiu" or (column.iloc[:1000].nunique() <= 2 and column.nunique() <= 2)
