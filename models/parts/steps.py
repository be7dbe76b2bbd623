"""Steps that encode, fill and scale columns, and that join other steps."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from ...data.variables import Variable
from ...validation.arrays import Floats, Ints
from .part import WIDEST, FloatArray, FloatVector, IntArray, Part, Step, require, require_vectors


class Columns(Step):
    """Column j is column `source[j]`, or the indicator of its being `level[j]` where that is not NaN.
    A missing value stays missing."""

    kind = "columns"
    source: IntArray
    level: FloatArray

    @classmethod
    def one_hot(cls, inputs: Iterable[Variable], *, drop_first: bool = False) -> "Columns":
        """Numbers as they are, and an indicator for each level of a category."""
        pairs = [
            (place, level)
            for place, variable in enumerate(inputs)
            for level in (range(int(drop_first), len(variable.levels)) if variable.levels else [np.nan])
        ]
        return cls(source=np.array([place for place, _ in pairs]), level=np.array([level for _, level in pairs]))

    @classmethod
    def chosen(cls, source: Sequence[int] | Ints) -> "Columns":
        return cls(source=np.asarray(source), level=np.full(len(source), np.nan))

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require_vectors(self.source, self.level)
        require(len(self.source) <= WIDEST and (self.source >= 0).all(), "it has too many columns, or unknown ones")
        return self

    def apply(self, x: Floats) -> Floats:
        taken = x[:, self.source]
        return np.where(np.isnan(self.level) | np.isnan(taken), taken, taken == self.level)

    def origins(self, origins: Ints) -> Ints:
        return origins[self.source]


class Fill(Step):
    """Puts each column's value in its gaps. NaN leaves them."""

    kind = "fill"
    values: FloatVector

    def apply(self, x: Floats) -> Floats:
        return np.where(np.isnan(x), self.values, x)


class Scale(Step):
    """(x - centre) / scale."""

    kind = "scale"
    centre: FloatVector
    scale: FloatVector

    def apply(self, x: Floats) -> Floats:
        return (x - self.centre) / self.scale


class Gaps(Step):
    """1 where a value is missing."""

    kind = "gaps"

    def apply(self, x: Floats) -> Floats:
        return np.isnan(x).astype(float)


class Lookup(Step):
    """Column j is `table[j, k]`, where k is the whole number in column `source[j]`; `otherwise[j]` if the table has
    no such place, and `if_missing[j]` for a gap."""

    kind = "lookup"
    source: IntArray
    table: FloatArray
    otherwise: FloatArray
    if_missing: FloatArray

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require_vectors(self.source, self.otherwise, self.if_missing)
        require(self.table.ndim == 2 and len(self.table) == len(self.source) <= WIDEST, "its table is misshapen")
        return self

    def apply(self, x: Floats) -> Floats:
        taken = x[:, self.source]
        listed = (taken >= 0) & (taken < self.table.shape[1])
        found = self.table[np.arange(len(self.source)), np.where(listed, taken, 0).astype(np.int64)]
        return np.where(listed, found, np.where(np.isnan(taken), self.if_missing, self.otherwise))

    def origins(self, origins: Ints) -> Ints:
        return origins[self.source]


class Chain(Step):
    """Steps in turn."""

    kind = "chain"
    steps: tuple[Step, ...] = ()

    def apply(self, x: Floats) -> Floats:
        for step in self.steps:
            x = step.apply(x)
        return x

    def origins(self, origins: Ints) -> Ints:
        for step in self.steps:
            origins = step.origins(origins)
        return origins


class Beside(Step):
    """The columns of several steps, side by side."""

    kind = "beside"
    steps: tuple[Step, ...]

    def apply(self, x: Floats) -> Floats:
        return np.hstack([step.apply(x) for step in self.steps])

    def origins(self, origins: Ints) -> Ints:
        found = np.concatenate([step.origins(origins) for step in self.steps])
        require(len(found) <= WIDEST, "it has too many columns")
        return found


PARTS: tuple[type[Part], ...] = (Columns, Fill, Scale, Gaps, Lookup, Chain, Beside)
