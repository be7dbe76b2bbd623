"""Multiple imputation: several independent chains on one table."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ...validation.outcome import Outcome
from ...validation.tasks import map_tasks
from .chains import SWEEPS, Table, run_chain
from .features import Feature
from .learners import Learner


@dataclass(frozen=True)
class Imputations:
    """For each incomplete column, `imputed` is imputations by gaps and `traces` is imputations by sweeps."""

    features: Mapping[str, Feature]
    imputed: Mapping[str, Floats]
    traces: Mapping[str, Floats]

    def fill(self, column: pd.Series, number: int) -> pd.Series:
        """The column as that imputation completes it. Rows may have been left out, so long as no gap was."""
        name = str(column.name)
        return self.features[name].fill(column, self.imputed[name][number]) if name in self.imputed else column


def impute_many(
    frame: pd.DataFrame,
    count: int,
    *,
    outcome: Outcome | None = None,
    further: Floats | None = None,
    learner: Learner = "regression",
    sweeps: int = SWEEPS,
    seed: int = 0,
    categorical: Collection[str] = (),
) -> Imputations:
    """The outcome, and `further` complete predictors (one a row), enter every model and are never imputed."""
    features = {name: Feature.of(frame[name], is_category=name in categorical) for name in frame.columns}
    table = Table.of(frame, features, outcome, further)
    task = partial(run_chain, table, table.equations(), learner, sweeps)
    chains = map_tasks(task, [(seed, number) for number in range(count)])
    imputed = {name: np.array([chain.imputed[name] for chain in chains]) for name in table.gaps}
    traces = {name: np.array([chain.trace[name] for chain in chains]) for name in table.gaps}
    return Imputations(features, imputed, traces)
