"""Penalised logistic and Cox regression along a path: LASSO, elastic net, adaptive weights, SCAD and MCP.

It minimises -loglik / n + penalty on standardised columns, as R's glmnet does, with Efron's ties. Each step solves the
quadratic approximation by coordinate descent. SCAD (Fan and Li 2001) and MCP (Zhang 2010) enter through their slope at
the current coefficients, the local linear approximation of Zou and Li (2008).
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ....validation.arrays import Floats, kernel
from ....validation.outcome import Outcome
from .likelihood import Likelihood

SCAD_SHAPE, MCP_SHAPE = 3.7, 3.0
MOST_STEPS = 100
# Beyond this standardised coefficient the outcome is separated, and smaller penalties only make that worse.
SEPARATED = 25.0


@dataclass(frozen=True)
class Penalty:
    """`mixing` is the share that is not ridge. `factors` scales each column's share, as the adaptive net does."""

    shape: Literal["lasso", "scad", "mcp"] = "lasso"
    mixing: float = 1.0
    factors: Floats | None = None

    def slope(self, strength: float, size: Floats) -> Floats:
        level = strength * self.mixing * (np.ones(len(size)) if self.factors is None else self.factors)
        if self.shape == "scad":
            return np.clip((SCAD_SHAPE * level - size) / (SCAD_SHAPE - 1), 0, level)
        return np.maximum(level - size / MCP_SHAPE, 0) if self.shape == "mcp" else level


LASSO = Penalty()


class PenalisedRegression:
    def __init__(self, x: Floats, outcome: Outcome, penalty: Penalty = LASSO) -> None:
        self.penalty, self._likelihood = penalty, Likelihood(outcome)
        weight = self._likelihood.weight
        self._total = weight.sum()
        columns = np.array(x[self._likelihood.order].T, dtype=float, order="C")
        self._centre = columns @ weight / self._total
        varies = np.ptp(columns, axis=1) > 0
        columns -= self._centre[:, None]
        self._scale = np.where(varies, np.sqrt(np.einsum("ij,ij,j->i", columns, columns, weight) / self._total), np.inf)
        # The first column is the intercept, which stays at zero in a Cox model.
        self._x = np.vstack([np.full(len(x), float(outcome.kind == "binary")), columns / self._scale[:, None]])
        share = np.clip(self._likelihood.event @ weight / self._total, 1e-9, 1 - 1e-9)
        self._start = np.append(np.log(share / (1 - share)) * (outcome.kind == "binary"), np.zeros(len(columns)))

    def strengths(self, count: int, smallest: float = 0.01) -> Floats:
        """Falling evenly on the log scale from the least strength that keeps every coefficient at zero."""
        gradient = self._x[1:] @ self._likelihood.at(self._start @ self._x)[1] / self._total
        unit = self.penalty.slope(1.0, np.zeros(len(gradient))) if self.penalty.mixing else np.full(len(gradient), 0.01)
        largest = max(float(np.max(np.abs(gradient) / unit)), 1e-9) * (1 + 1e-6)
        return largest * np.geomspace(1, smallest * max(self.penalty.mixing, 0.01), count)

    def path(self, strengths: Floats, tolerance: float = 1e-3) -> Floats:
        """For each strength in turn, the intercept and then the coefficients, on the columns' own scale."""
        beta, found = self._start, np.empty((len(strengths), len(self._x)))
        for place, strength in enumerate(strengths):
            if np.abs(beta[1:]).max(initial=0) < SEPARATED:
                beta = self._solve(beta.copy(), float(strength), tolerance)
            found[place] = beta
        found[:, 1:] /= self._scale
        found[:, 0] -= found[:, 1:] @ self._centre
        return found

    def _solve(self, beta: Floats, strength: float, tolerance: float) -> Floats:
        ridge = np.append(0.0, np.full(len(beta) - 1, strength * (1 - self.penalty.mixing)))
        active, information, predictor = np.zeros(len(beta), bool), np.empty((0, 0)), beta @ self._x
        value, residual, _ = self._likelihood.at(predictor)
        for number in range(MOST_STEPS):
            gradient = self._x @ residual / self._total
            slope = np.append(0.0, self.penalty.slope(strength, np.abs(beta[1:])))
            wanted = active | (beta != 0) | (np.abs(gradient) > slope)
            if (wanted != active).any() or number % 5 == 4:
                active = wanted
                information = self._likelihood.information(predictor, self._x[active]) / self._total
            step = np.zeros(len(beta))
            step[active] = _descend(
                information, gradient[active], beta[active], slope[active], ridge[active], tolerance
            )
            before = slope @ np.abs(beta) + ridge @ beta**2 / 2 - value / self._total
            for _ in range(30):
                moved = beta + step
                predictor = moved @ self._x
                value, residual, _ = self._likelihood.at(predictor)
                if slope @ np.abs(moved) + ridge @ moved**2 / 2 - value / self._total <= before + 1e-12:
                    beta = moved
                    break
                step /= 2
            if np.abs(step).max() < tolerance or np.abs(beta[1:]).max() > SEPARATED:
                break
        return beta


@kernel
def _descend(
    information: Floats, gradient: Floats, beta: Floats, slope: Floats, ridge: Floats, tolerance: float
) -> Floats:
    """The step that minimises the penalised quadratic, by soft thresholding one coordinate at a time."""
    step = np.zeros(len(beta))
    for _ in range(1000):
        largest = 0.0
        for column in range(len(beta)):
            curvature, current = information[column, column], beta[column] + step[column]
            if curvature + ridge[column] < 1e-12:
                continue
            pull = gradient[column] + curvature * current
            size = max(abs(pull) - slope[column], 0.0) / (curvature + ridge[column])
            target = size if pull > 0 else -size
            if target != current:
                step[column] = target - beta[column]
                for other in range(len(beta)):
                    gradient[other] -= information[column, other] * (target - current)
                largest = max(largest, abs(target - current))
        if largest < tolerance / 100:
            break
    return step
