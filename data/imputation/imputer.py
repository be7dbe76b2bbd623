"""Single imputation without the outcome, as in use: fitted on some rows, and applied to any."""

from collections.abc import Collection, Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import ConfigDict, Field, model_validator

from ...validation.arrays import Floats
from ..specifications import Specification
from .features import MOST_INDICATORS, commonest_first, has_levels, level_places, with_gaps_filled
from .rules import Rule, linear_rule, tree_rule

Method = Literal["median", "regression", "cart", "forest", "missforest"]
FITTED_ROWS = 20_000
_BLOCK_ROWS = 100_000


class Column(Specification):
    """A category lists its `levels`, the commonest first. A number is held between `low` and `high` and scaled to
    their distance, and `typical` is its median."""

    model_config = ConfigDict(coerce_numbers_to_str=False)

    name: str
    levels: list[str] | list[float] = []
    typical: float = 0.0
    low: float = 0.0
    high: float = 0.0

    @classmethod
    def of(cls, column: pd.Series, is_category: bool) -> "Column":
        if is_category or has_levels(column):
            return cls(name=str(column.name), levels=commonest_first(column).tolist())
        low, typical, high = np.nanquantile(column.to_numpy(dtype=float), [0.001, 0.5, 0.999]).tolist()
        return cls(name=str(column.name), typical=typical, low=low, high=high)

    @property
    def width(self) -> int:
        return min(len(self.levels), MOST_INDICATORS) or 1

    def values(self, column: pd.Series) -> Floats:
        return level_places(column, pd.Index(self.levels)) if self.levels else column.to_numpy(dtype=float)

    def encode(self, values: Floats) -> Floats:
        """Rows by `width`. A missing value reads as the median or the mode."""
        values = np.where(np.isnan(values), self.typical, values)
        if self.levels:
            return values[:, None] == np.arange(self.width)
        return (6 * (values.clip(self.low, self.high) - self.typical) / (self.high - self.low or 1))[:, None]

    def decode(self, guesses: Floats) -> Floats:
        if self.levels:
            return guesses.argmax(axis=1)
        return (self.typical + guesses[:, 0] * (self.high - self.low) / 6).clip(self.low, self.high)


class Imputer(Specification):
    """Deterministic, row by row, and data only: it holds no patient's row, and its JSON can go into a model file.
    There is a rule for every column, or none at all for the median and mode."""

    columns: list[Column]
    rules: list[Rule] = []
    sweeps: int = Field(default=3, ge=1, le=100)

    @model_validator(mode="after")
    def _rules_fit_columns(self) -> Self:
        width = sum(column.width for column in self.columns)
        pairs = zip(self.rules, self.columns, strict=bool(self.rules))
        if not all(rule.fits(width, column.width) for rule, column in pairs):
            raise ValueError("an imputation rule does not fit its columns")
        return self

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame with the gaps in these columns filled. Nothing is learned from it."""
        rows = np.flatnonzero(frame[[column.name for column in self.columns]].isna().to_numpy().any(axis=1))
        values = _values(self.columns, frame.iloc[rows])
        gaps = np.isnan(values)
        for start in range(0, len(rows), _BLOCK_ROWS):
            self._complete(values[start : start + _BLOCK_ROWS])
        filled = frame.copy(deep=False)
        for place in np.flatnonzero(gaps.any(axis=0)):
            column = self.columns[place]
            levels = pd.Index(column.levels) if column.levels else None
            filled[column.name] = with_gaps_filled(frame[column.name], values[gaps[:, place], place], levels)
        return filled

    def _complete(self, values: Floats) -> None:
        gaps, (x, spans) = np.isnan(values), _design(self.columns, values)
        for place in np.tile(np.flatnonzero(gaps.any(axis=0)), self.sweeps if self.rules else 1):
            column, rows = self.columns[place], gaps[:, place]
            values[rows, place] = column.decode(self.rules[place].guess(x[rows])) if self.rules else column.typical
            x[rows, spans[place]] = column.encode(values[rows, place])


def fit_imputer(
    frame: pd.DataFrame, method: Method = "median", *, seed: int = 0, categorical: Collection[str] = (), sweeps: int = 3
) -> Imputer:
    """Learn to fill in a frame of numbers and categories; `categorical` names numbers that are codes.

    `median` takes the mode of a category. The others are chained equations that give best guesses, not draws;
    `missforest` (Stekhoven and Buehlmann 2012) is `forest`. Earlier sweeps, and columns without a gap here, are linear.
    """
    columns = [Column.of(frame[name], name in categorical) for name in frame.columns]
    if method == "median" or len(columns) < 2:
        return Imputer(columns=columns, sweeps=sweeps)
    random = np.random.default_rng(seed)
    values = _values(columns, frame.iloc[np.sort(random.permutation(len(frame))[:FITTED_ROWS])])
    gaps, (x, spans) = np.isnan(values), _design(columns, values)
    incomplete, rules = frame.isna().any().to_numpy(), {}
    for left in reversed(range(sweeps)):
        for place in sorted(np.flatnonzero(incomplete | (left == 0)), key=lambda place: not incomplete[place]):
            column, span, rows = columns[place], spans[place], gaps[:, place]
            known = x if rows.all() else x[~rows]
            others = np.delete(np.arange(x.shape[1]), span)
            if left or method == "regression" or not incomplete[place]:
                rules[place] = linear_rule(known, known[:, span], others)
            else:
                rules[place] = tree_rule(
                    known, known[:, span], others, "cart" if method == "cart" else "forest", random
                )
            x[rows, span] = column.encode(column.decode(rules[place].guess(x[rows])))
    return Imputer(columns=columns, rules=[rules[place] for place in range(len(columns))], sweeps=sweeps)


def _values(columns: Sequence[Column], frame: pd.DataFrame) -> Floats:
    return np.column_stack([column.values(frame[column.name]) for column in columns])


def _design(columns: Sequence[Column], values: Floats) -> tuple[Floats, list[slice]]:
    """The predictors, and which of them belong to each column."""
    ends = np.cumsum([column.width for column in columns]).tolist()
    x = np.hstack([column.encode(own) for column, own in zip(columns, values.T, strict=True)], dtype=float)
    return x, [slice(end - column.width, end) for column, end in zip(columns, ends, strict=True)]
