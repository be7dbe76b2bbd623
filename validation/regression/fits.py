"""Weighted logistic, Cox (Efron ties) and complementary log-log fits, and their refits under resampling."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from .newton import CLOGLOG, COX, LOGISTIC, derivatives, maximise

EXACT = 1e-9
# Newton's error is about the square of its last step: far below the sampling error of a resample.
RESAMPLED = 1e-2
FINISHING_STEPS = 10
# Information per patient below this is rounding error: the steps stopped only because the likelihood went flat.
FLAT = 1e-11


@dataclass(frozen=True)
class Fit:
    """Coefficients on the data's own scale, the intercept first where there is one.

    For Cox, `cumulative_hazard` is Efron's baseline at each of `times` for a patient whose values are `centre`.
    The covariance is the inverse information, or for least squares the HC0 sandwich.
    """

    coefficients: Floats
    covariance: Floats
    log_likelihood: float
    converged: bool
    centre: Floats
    times: Floats
    cumulative_hazard: Floats

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(np.abs(np.diag(self.covariance)))

    @property
    def equation(self) -> Floats:
        """The intercept and slopes of the linked risk. Cox's intercept is that of its last time."""
        if len(self.coefficients) > len(self.centre):
            return self.coefficients
        return _with_cox_intercept(self.coefficients[:, None], self.centre, self.cumulative_hazard[-1:])[:, 0]

    def hazard_at(self, times: ArrayLike) -> Floats:
        """The Cox cumulative baseline hazard, a step function."""
        return np.append(0.0, self.cumulative_hazard)[np.searchsorted(self.times, np.asarray(times), side="right")]


class Regression:
    """One design, standardised once, to be fitted under any row weights. Cox rows are in time order, events first."""

    def __init__(
        self, family: int, x: Floats, y: ArrayLike, *, offset: ArrayLike | None = None, time: Floats | None = None
    ) -> None:
        columns = np.array(x.T, dtype=float, order="C")
        self.family = family
        self.centre = columns.mean(axis=1)
        scale = np.where(np.ptp(columns, axis=1) > 0, columns.std(axis=1), np.inf)
        columns -= self.centre[:, None]
        columns /= scale[:, None]
        self._to_original = np.diag(1 / scale)
        if family != COX:
            columns = np.vstack([np.ones(len(x)), columns])
            self._to_original = np.diag(np.append(1.0, 1 / scale))
            self._to_original[0, 1:] = -self.centre / scale
        self._x = columns
        self._data = np.zeros((3, len(x)))
        self._data[0], self._data[1], self._data[2] = y, 0 if offset is None else offset, 0 if time is None else time
        self._solution = np.zeros(len(columns))
        self._ridge = np.zeros(len(columns))

    def fit(self, weights: Floats, ridge: float = 0.0) -> Fit:
        """Maximise the likelihood, less ridge/2 times the squared standardised slopes."""
        self._ridge[int(self.family != COX) :] = ridge
        beta, weights = np.zeros((1, len(self._x))), np.array(weights, dtype=float)
        converged = maximise(self.family, self._x, self._data, weights[None], self._ridge, beta, EXACT)[0][0]
        self._solution = beta[0]
        converged = converged or (self.family == CLOGLOG and self._finish_least_squares(weights))
        work = np.zeros((len(self._x) + 5, len(weights)))
        likelihood, _, lower = derivatives(self.family, self._x, self._data, weights, self._solution, work)
        covariance = np.full(lower.shape, np.nan)
        information = lower + np.tril(lower, -1).T + np.diag(self._ridge)
        converged = converged and (np.diag(information) > FLAT * weights.mean()).all()
        if converged:
            covariance = np.linalg.inv(information)
            if self.family == CLOGLOG:
                covariance = covariance @ ((self._x * work[0] ** 2) @ self._x.T) @ covariance
            covariance = self._to_original @ covariance @ self._to_original.T
        events = np.flatnonzero(self._data[0]) if self.family == COX else np.empty(0, int)
        times, first = np.unique(self._data[2, events], return_index=True)
        coefficients = self._to_original @ self._solution
        return Fit(coefficients, covariance, likelihood, bool(converged), self.centre, times, work[2, events[first]])

    def _finish_least_squares(self, weights: Floats) -> bool:
        """With few events, Gauss-Newton creeps towards the minimum or circles it. Newton's own steps arrive."""
        (y, offset, _), x, beta = self._data, self._x, self._solution.copy()
        for _ in range(FINISHING_STEPS):
            hazard = np.exp(np.clip(offset + beta @ x, -700, 5))
            slope, error = hazard * np.exp(-hazard), y + np.expm1(-hazard)
            curvature = (x * weights * slope * (slope - error * (1 - hazard))) @ x.T + np.diag(self._ridge)
            if not np.linalg.eigvalsh(curvature)[0] > FLAT * weights.mean():
                return False
            beta += (step := np.linalg.solve(curvature, x @ (weights * slope * error) - self._ridge * beta))
            if np.abs(step).max() < EXACT:
                self._solution = beta
                return True
        return False

    def refit(self, counts: Floats) -> Floats:
        """From the last fit, the `equation` under each column of counts. Columns that do not converge are NaN."""
        beta = np.tile(self._solution, (counts.shape[1], 1))
        weights = np.ascontiguousarray(counts.T)
        converged, hazard = maximise(self.family, self._x, self._data, weights, self._ridge, beta, RESAMPLED)
        beta[~converged] = np.nan
        coefficients = self._to_original @ beta.T
        return _with_cox_intercept(coefficients, self.centre, hazard) if self.family == COX else coefficients


def _with_cox_intercept(slopes: Floats, centre: Floats, hazard: Floats) -> Floats:
    return np.vstack([np.log(np.where(hazard > 0, hazard, np.nan)) - centre @ slopes, slopes])


def fit_logistic(
    x: Floats, y: ArrayLike, *, weights: Floats | None = None, offset: Floats | None = None, ridge: float = 0.0
) -> Fit:
    """Logistic regression with an intercept, as R's glm(y ~ x, binomial). x is rows by variables."""
    return Regression(LOGISTIC, x, y, offset=offset).fit(np.ones(len(x)) if weights is None else weights, ridge)


def fit_cox(
    x: Floats,
    time: Floats,
    event: ArrayLike,
    *,
    weights: Floats | None = None,
    offset: Floats | None = None,
    ridge: float = 0.0,
) -> Fit:
    """Cox regression with Efron's ties, as R's coxph(Surv(time, event) ~ x). Rows may be in any order."""
    happened = np.asarray(event, dtype=bool)
    order = np.lexsort((~happened, time))
    shift = None if offset is None else offset[order]
    regression = Regression(COX, x[order], happened[order], offset=shift, time=time[order])
    return regression.fit(np.ones(len(x)) if weights is None else weights[order], ridge)
