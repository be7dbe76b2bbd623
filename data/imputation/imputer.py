"""Single imputation without the outcome: fitted on some rows, and applied to any."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from .chains import Table, features_of, replay, run_chain
from .features import Feature
from .learners import Conditional

Method = Literal["median", "missforest", "regression", "cart", "forest"]
SINGLE_SWEEPS = 4


@dataclass(frozen=True)
class Imputer:
    """Holds patients' own values as donors, so it must never be written to a model file."""

    features: Mapping[str, Feature]
    predictors: Mapping[str, Sequence[str]]
    models: Mapping[str, Conditional]
    sweeps: int

    def apply(self, frame: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
        """The frame with its gaps filled, and nothing learned from it. A column that was complete in the fitted rows
        takes their median or mode."""
        table, filled = Table.of(frame, self.features), frame.copy(deep=False)
        for name, values in replay(table, self.predictors, self.models, self.sweeps, seed).items():
            filled[name] = self.features[name].fill(frame[name], values)
        return filled


def fit_imputer(
    frame: pd.DataFrame,
    method: Method = "median",
    *,
    seed: int = 0,
    categorical: Collection[str] = (),
    sweeps: int = SINGLE_SWEEPS,
) -> Imputer:
    """Learn to fill in a frame of numbers and categories; `categorical` names numbers that are codes.

    `median` (the mode for a category) and `missforest` give best guesses. The others draw from chained equations.
    """
    features = features_of(frame, categorical)
    if method == "median":
        return Imputer(features, {}, {}, sweeps)
    table = Table.of(frame, features)
    predictors = table.predictors()
    return Imputer(features, predictors, run_chain(table, predictors, method, sweeps, [seed]).models, sweeps)
