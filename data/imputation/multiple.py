"""Multiple imputation: several independent chains on one table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ...validation.tasks import map_tasks
from .chains import SWEEPS, Table, features_of, run_chain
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
    known: Floats | None = None,
    learner: Learner = "regression",
    sweeps: int = SWEEPS,
    seed: int = 0,
    categorical: Collection[str] = (),
) -> Imputations:
    """`known` holds complete predictors, one a row, such as `outcome_predictors`. They are never imputed."""
    table = Table.of(frame, features_of(frame, categorical), known)
    task = partial(_draw, table, table.predictors(), learner, sweeps)
    chains = map_tasks(task, [(seed, number) for number in range(count)])
    imputed, traces = (
        {name: np.array([chain[part][name] for chain in chains]) for name in table.gaps} for part in (0, 1)
    )
    return Imputations(table.features, imputed, traces)


def _draw(
    table: Table, predictors: Mapping[str, Sequence[str]], learner: Learner, sweeps: int, seed: Sequence[int]
) -> tuple[dict[str, Floats], dict[str, list[float]]]:
    chain = run_chain(table, predictors, learner, sweeps, seed)
    return chain.imputed, chain.trace
