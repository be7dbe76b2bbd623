"""Predictions that came with the cohort, as a column of risks or of scores."""

import hashlib
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ..data.durations import Duration
from ..data.errors import InputError
from ..data.variables import Variable
from ..validation.arrays import Floats
from .model import Model

ColumnScale = Literal["percent", "percentile", "points"]


class ColumnModel(Model):
    """Risks run from 0 to 1, or in percent. A score, whether points or a percentile, only ranks."""

    recomputable = False

    def __init__(
        self, column: str, *, is_risk: bool, scale: ColumnScale | None = None, lower_is_worse: bool = False
    ) -> None:
        self.name, self.gives_risk, self.scale = column, is_risk, scale
        self.factor = 0.01 if scale == "percent" else -1.0 if lower_is_worse else 1.0
        limits = (0.0, 100.0) if scale in ("percent", "percentile") else None
        self.inputs = {column: Variable(type="probability" if is_risk and not scale else "number", range=limits)}
        self.digest = hashlib.sha256(f"{is_risk}:{self.factor}:{column}".encode()).hexdigest()
        self.method = (
            f"Predicted risks were taken as given{', in percent,' if scale else ''} from the column '{column}'."
            if is_risk
            else f"The {'percentile' if scale == 'percentile' else 'score'} in the column '{column}' ranks patients, "
            f"{'lower' if lower_is_worse else 'higher'} meaning more at risk; it is not a risk."
        )

    def score(self, inputs: pd.DataFrame) -> Floats:
        values = inputs[self.name].to_numpy(dtype=float)
        if self.scale != "percent":
            return values * self.factor
        if ((values < 0) | (values > 100)).any():
            raise InputError(
                f"'{self.name}' is given as percent, but has values outside 0 to 100. Correct them, or give points "
                "with --score."
            )
        # Rounded, so that 8.2% is the very number that a threshold of 0.082 is.
        return np.round(values / 100, 15)

    def risk(self, inputs: pd.DataFrame, times: Sequence[Duration | None]) -> Floats:
        return np.repeat(self.score(inputs)[:, None], len(times), axis=1)
