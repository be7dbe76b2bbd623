"""What a model expects of an input, and a cohort's column read that way."""

from collections.abc import Sequence
from typing import Literal, Self, cast

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from .columns import level_key, levels_of, numbers_of
from .specifications import Specification


class Variable(Specification):
    type: Literal["number", "category", "probability"] = "number"
    levels: tuple[str, ...] = Field(default=(), description="Every level of a category.")
    label: str | None = Field(default=None, description="What to call it in a report.")

    @model_validator(mode="after")
    def _levels_suit_type(self) -> Self:
        if (self.type == "category") != bool(self.levels):
            raise ValueError("a category needs its 'levels', and a number takes none")
        if len(set(map(level_key, self.levels))) < len(self.levels):
            raise ValueError("two levels are the same but for case or spaces")
        return self

    def read(self, column: pd.Series) -> pd.Series:
        """Numbers, or a categorical with exactly these levels. A value that does not fit becomes missing, and the
        checks stop the run for it: an unknown level never becomes the reference."""
        if self.type != "category":
            return pd.Series(numbers_of(column), name=column.name)
        rows, found = levels_of(column)
        places = {level_key(level): place for place, level in enumerate(self.levels)}
        codes = np.array([*(places.get(level_key(level), -1) for level in found), -1])[rows]
        return pd.Series(pd.Categorical.from_codes(cast(Sequence[int], codes), pd.Index(self.levels)), name=column.name)
