"""Rows to learn from, and how predictions for them are scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...data.variables import Variable
from ...validation.arrays import Floats, Ints
from ...validation.measures.auc import Auc
from ...validation.measures.concordance import Concordance
from ...validation.measures.measure import Subject
from ...validation.measures.overall import Brier
from ...validation.outcome import Outcome
from ..parts.part import Estimator

Criterion = Literal["ranking", "brier"]


@dataclass(frozen=True)
class Sample:
    """`origins` gives the place among `variables` of each column's variable. Models give risks at `times` and are
    scored at `horizon`; for a binary outcome both are zero."""

    x: Floats
    origins: Ints
    variables: dict[str, Variable]
    outcome: Outcome
    times: Floats
    horizon: float

    @property
    def names(self) -> list[str]:
        return list(self.variables)

    @property
    def binary(self) -> bool:
        return self.outcome.kind == "binary"

    def take(self, rows: Ints) -> "Sample":
        return replace(self, x=self.x[rows], outcome=self.outcome.take(rows))

    def only(self, names: Sequence[str]) -> "Sample":
        """These variables, in the order that they have here."""
        kept = np.isin(self.names, names)
        columns = kept[self.origins]
        variables = {name: variable for name, variable in self.variables.items() if name in names}
        origins = (np.cumsum(kept) - 1)[self.origins[columns]]
        return replace(self, x=self.x[:, columns], origins=origins, variables=variables)

    def by_variable(self, values: Floats) -> Floats:
        """Sums one value for each column into one for each variable."""
        return np.bincount(self.origins, values, len(self.variables))

    def risk_from(self, estimator: Estimator) -> Floats:
        return estimator.risk(self.x, np.array([self.horizon]))[:, 0]

    def scores(self, predictions: Sequence[Floats], criterion: Criterion = "ranking") -> Floats:
        """Higher is better: the AUC or Harrell's C, or minus the Brier score. NaN where these rows give none."""
        window, nothing = self.outcome.at(None if self.binary else self.horizon), np.empty(0)
        kind = Brier if criterion == "brier" else Auc if self.binary else Concordance
        measures = (kind(Subject(window, values[window.order], nothing, nothing, nothing)) for values in predictions)
        found = np.array([np.nan if m.obstacle() else m.point()[0] for m in measures])
        return -found if criterion == "brier" else found


def mean_over_folds(scores: Floats) -> Floats:
    """Along the first axis, among the folds that have a score. With none, every candidate ties."""
    known = np.isfinite(scores)
    return np.where(known, scores, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
