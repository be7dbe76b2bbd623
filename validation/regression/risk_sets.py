"""The risk sets of a fitted Cox model, from which its residuals and score tests are made."""

import numpy as np

from ..arrays import Floats
from ..outcome import Window


class RiskSets:
    """Efron's steps, one for each event, for rows in the window's order with linear predictor `eta`.

    Each method takes a `factor` for every row, a function of its time by which its step is multiplied.
    """

    def __init__(self, window: Window, x: Floats, eta: Floats) -> None:
        self.x, self.weight = x - x.mean(axis=0), window.weight
        self.risk = window.weight * np.exp(eta)
        self.events = np.flatnonzero(window.case)
        times = window.time[self.events]
        _, self.starts, self.tie, sizes = np.unique(times, return_index=True, return_inverse=True, return_counts=True)
        self.gone = (np.arange(len(times)) - self.starts[self.tie]) / sizes[self.tie]
        self.share = self._of_tie(self.weight[self.events]) / sizes[self.tie]
        self.reached = np.searchsorted(times, window.time, side="right")
        self.sizes = sizes[self.tie, None]
        terms = np.column_stack([self.risk, self.risk[:, None] * self.x])
        later = np.cumsum(terms[::-1], axis=0)[::-1][self.events[self.starts[self.tie]]]
        sums = later - self.gone[:, None] * self._of_tie(terms[self.events])
        self.at_risk, self.means = sums[:, 0], sums[:, 1:] / sums[:, :1]
        self.hazard = self.share / self.at_risk

    def _of_tie(self, values: Floats) -> Floats:
        """For each event, the sum over the events at its time."""
        return np.add.reduceat(values, self.starts, axis=0)[self.tie]

    def _exposure(self, steps: Floats) -> Floats:
        """For each row, its risk times the sum of the steps that it was at risk for. `steps` has a row per event."""
        total = np.vstack([np.zeros(steps.shape[1]), np.cumsum(steps, axis=0)])[self.reached]
        total[self.events] -= self._of_tie(self.gone[:, None] * steps)
        return self.risk[:, None] * total

    def information(self, factor: Floats) -> Floats:
        """The sum over events of factor times the covariance of x among those at risk."""
        own = factor[self.events]
        exposure = self._exposure((own * self.hazard)[:, None])
        return (self.x * exposure).T @ self.x - (self.means.T * (own * self.share)) @ self.means

    def scores(self, factor: Floats) -> Floats:
        """Each row's weighted score residual for x times the factor."""
        steps = (factor[self.events] * self.hazard)[:, None]
        scores = self._exposure(steps * self.means) - self.x * self._exposure(steps)
        schoenfeld = self.x[self.events] - self._of_tie(self.means) / self.sizes
        scores[self.events] += (factor * self.weight)[self.events, None] * schoenfeld
        return scores

    def baseline_influence(self) -> Floats:
        """Each row's influence on the log of the last cumulative hazard, the coefficients being fixed."""
        influence = -self._exposure((self.hazard / self.at_risk)[:, None])[:, 0]
        influence[self.events] += self.weight[self.events] * self._of_tie(1 / self.at_risk) / self.sizes[:, 0]
        return influence / self.hazard.sum()
