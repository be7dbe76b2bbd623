"""Predictions that came with the cohort, as a column of risks or of scores."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.durations import Duration
from ..data.variables import Variable
from ..validation.arrays import Floats
from .model import Model


class ColumnModel(Model):
    recomputable = False

    def __init__(self, column: str, *, is_risk: bool) -> None:
        self.name = column
        self.gives_risk = is_risk
        self.inputs = {column: Variable(type="probability" if is_risk else "number")}
        self.digest = hashlib.sha256(f"{is_risk}:{column}".encode()).hexdigest()
        self.method = (
            f"Predicted risks were taken as given from the column '{column}'."
            if is_risk
            else f"The score in the column '{column}' ranks patients, higher meaning more at risk; it is not a risk."
        )

    def score(self, inputs: pd.DataFrame) -> Floats:
        return inputs[self.name].to_numpy(dtype=float)

    def risk(self, inputs: pd.DataFrame, times: Sequence[Duration | None]) -> Floats:
        return np.repeat(self.score(inputs)[:, None], len(times), axis=1)
