"""The logistic or Cox likelihood of some rows as a function of their linear predictor, from the one fitter."""

import numpy as np

from ....validation.arrays import Floats
from ....validation.outcome import Outcome
from ....validation.regression.newton import COX, LOGISTIC, derivatives


class Likelihood:
    """Cox rows must be taken in `order`: by time, events first. Every argument and result is in that order."""

    def __init__(self, outcome: Outcome) -> None:
        self.family = LOGISTIC if outcome.kind == "binary" else COX
        self.order = np.lexsort((outcome.status != 1, outcome.time))
        self.event = (outcome.status[self.order] == 1).astype(float)
        self.weight = outcome.weight[self.order]
        self._data = np.vstack([self.event, np.zeros(len(outcome)), outcome.time[self.order]])
        self._work = np.zeros((5, len(outcome)))

    def at(self, predictor: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood, and each row's residual (the gradient) and curvature."""
        self._data[1] = predictor
        nothing = np.empty((0, len(predictor)))
        value, _, _ = derivatives(self.family, nothing, self._data, self.weight, np.empty(0), self._work)
        return value, self._work[0].copy(), self._work[1].copy()

    def information(self, predictor: Floats, columns: Floats) -> Floats:
        """Minus the second derivatives along these columns, given one to a row."""
        self._data[1] = predictor
        work = np.empty((len(columns) + 5, len(predictor)))
        lower = derivatives(self.family, columns, self._data, self.weight, np.zeros(len(columns)), work)[2]
        return lower + np.tril(lower, -1).T

    def baseline_hazard(self, predictor: Floats, times: Floats) -> Floats:
        """Efron's cumulative hazard at these times for a linear predictor of zero."""
        self.at(predictor)
        return np.append(0.0, self._work[2])[np.searchsorted(self._data[2], times, side="right")]
