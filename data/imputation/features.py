"""Columns as an imputation model sees them: values that can be filled in, and numbers to predict from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ...validation.outcome import Outcome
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
        if recorded.empty:
            raise InputError(f"'{name}' has no recorded value to impute from. Fill it in, or leave it out.")
        if column.dtype.kind not in "fiu":
            codes, levels = pd.factorize(recorded)
            by_frequency = np.argsort(-np.bincount(codes), kind="stable")
            return cls(name, pd.Index(np.asarray(levels)[by_frequency]), 0.0, np.empty(0), np.empty(0))
        values, counts = np.unique(recorded.to_numpy(dtype=float), return_counts=True)
        if is_category or len(values) <= 2:
            return cls(name, pd.Index(values[np.argsort(-counts, kind="stable")]), 0.0, np.empty(0), np.empty(0))
        ranks = (np.cumsum(counts) - counts / 2) / len(recorded)
        kept = np.unique(np.linspace(0, len(values) - 1, _KNOTS).round().astype(int))
        return cls(name, None, float(recorded.median()), values[kept], ndtri(ranks[kept]))

    @property
    def width(self) -> int:
        return 1 if self.levels is None else min(len(self.levels) - 1, MOST_INDICATORS)

    def values(self, column: pd.Series) -> Floats:
        """The column as numbers or level places, NaN where it is missing. An unseen level counts as the mode."""
        if self.levels is None:
            return np.array(column, dtype=float)
        codes, found = pd.factorize(column)
        return np.append(np.maximum(self.levels.get_indexer(pd.Index(np.asarray(found))), 0), np.nan)[codes]

    def encode(self, values: Floats) -> Floats:
        """One row for each of its `width` predictors. The commonest level is the reference."""
        if self.levels is None:
            return np.interp(values, self.knots, self.scores).astype(np.float32)[None]
        return values == np.arange(1, self.width + 1)[:, None]

    def fill(self, column: pd.Series, values: Floats) -> pd.Series:
        """The column with its missing cells, in order, taking these values."""
        gaps = column.isna().to_numpy()
        labels = values if self.levels is None else self.levels.to_numpy()[values.astype(int)]
        if column.dtype != "category":
            filled = column.to_numpy(copy=True)
            filled[gaps] = labels
            return pd.Series(filled, index=column.index, name=column.name)
        assert self.levels is not None
        categories = column.cat.categories.union(self.levels, sort=False)
        codes = column.cat.codes.to_numpy(dtype=np.int64)
        codes[gaps] = categories.get_indexer(self.levels)[values.astype(int)]
        filled = pd.Categorical.from_codes(cast(Sequence[int], codes), categories)
        return pd.Series(filled, index=column.index, name=column.name)


def outcome_predictors(outcome: Outcome) -> Floats:
    """One row for each predictor: the indicator of each kind of event and, with follow-up, its Nelson-Aalen hazard
    at the patient's own time (White and Royston 2009; for competing risks, Bonneville et al. 2022)."""
    indicators = [outcome.status == code for code in (1, 2) if (outcome.status == code).any()]
    hazards = []
    if outcome.kind != "binary":
        place = np.unique(outcome.time, return_inverse=True)[1]
        at_risk = np.cumsum(np.bincount(place)[::-1])[::-1]
        hazards = [np.cumsum(np.bincount(place, happened) / at_risk)[place] for happened in indicators]
    return np.array([*indicators, *hazards], dtype=np.float32).reshape(-1, len(outcome))
