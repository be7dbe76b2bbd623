"""Steps that come first, while there is still one column for each input."""

from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from ...data.imputation.imputer import Imputer
from ...validation.arrays import Floats
from .part import FloatVector, Part, Step


class Within(Step):
    """A value below `low` or above `high` becomes missing. An end may be infinite."""

    kind = "within"
    low: FloatVector
    high: FloatVector

    def apply(self, x: Floats) -> Floats:
        return np.where((x < self.low) | (x > self.high), np.nan, x)


class Impute(Step):
    """An imputer fitted on `as_frame` of the matrix, so that a category is the number of its level."""

    kind = "impute"
    content: str

    @staticmethod
    def as_frame(x: Floats) -> pd.DataFrame:
        """The columns are named '0', '1' and so on."""
        return pd.DataFrame(x, columns=cast(Any, [str(place) for place in range(x.shape[1])]))

    @classmethod
    def of(cls, imputer: Imputer) -> "Impute":
        return cls(content=imputer.model_dump_json())

    @cached_property
    def imputer(self) -> Imputer:
        return Imputer.model_validate_json(self.content)

    def apply(self, x: Floats) -> Floats:
        return self.imputer.apply(self.as_frame(x)).to_numpy(dtype=float) if np.isnan(x).any() else x


PARTS: tuple[type[Part], ...] = (Within, Impute)
