"""Compiled Newton iterations for weighted logistic, Cox and complementary log-log regression.

`x` holds one variable per row, so that sums run along memory. Cox data are sorted by time, events first.
"""

import numba
import numpy as np

from ..arrays import Floats, kernel

LOGISTIC, CLOGLOG, COX = 0, 1, 2
MOST_STEPS = 200
# A standardised coefficient this large means that the likelihood has no maximum (separation).
RUNAWAY = 500.0

_summing_kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


@_summing_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for row in range(len(first)):
        total += first[row] * second[row]
    return total


@_summing_kernel
def _add_gram(x: Floats, weights: Floats, rows: int, sign: float, out: Floats) -> None:
    """Add sign * x diag(weights) x' to the lower triangle, in blocks that stay in the cache."""
    scaled = np.empty(min(rows, 1024))
    for start in range(0, rows, 1024):
        stop = min(start + 1024, rows)
        block = weights[start:stop]
        for first in range(len(x)):
            column = x[first, start:stop]
            for row in range(len(block)):
                scaled[row] = column[row] * block[row]
            for second in range(first + 1):
                out[first, second] += sign * _dot(x[second, start:stop], scaled)


@kernel
def _logistic_terms(eta: Floats, y: Floats, weights: Floats, residual: Floats, curvature: Floats) -> float:
    likelihood = 0.0
    for row in range(len(eta)):
        small = np.exp(-abs(eta[row]))
        larger = 1 / (1 + small)
        mean = larger if eta[row] > 0 else small * larger
        likelihood += weights[row] * (y[row] * eta[row] - max(eta[row], 0.0) + np.log(larger))
        residual[row] = weights[row] * (y[row] - mean)
        curvature[row] = weights[row] * small * larger * larger
    return likelihood


@kernel
def _cloglog_terms(eta: Floats, y: Floats, weights: Floats, residual: Floats, curvature: Floats) -> float:
    """Least squares of y on 1 - exp(-exp(eta)), with the Gauss-Newton curvature."""
    squares = 0.0
    for row in range(len(eta)):
        hazard = np.exp(min(eta[row], 30.0))
        survival = np.exp(-hazard)
        slope, error = hazard * survival, y[row] - 1 + survival
        squares += weights[row] * error * error
        residual[row] = weights[row] * error * slope
        curvature[row] = weights[row] * slope * slope
    return -squares / 2


@kernel
def _cox_terms(
    x: Floats, eta: Floats, y: Floats, time: Floats, weights: Floats, work: Floats, information: Floats
) -> float:
    """Efron's partial likelihood; tied events share their mean weight, as in R's coxph."""
    size, rows = x.shape
    residual, curvature, hazard, mean_weight = work[0], work[1], work[2], work[3]
    means = work[4 : 4 + size]
    at_risk_x, tied_x = np.zeros(size), np.zeros(size)
    at_risk = tied = tied_weight = likelihood = 0.0
    tied_rows = events = 0
    for row in range(rows):
        curvature[row] = weights[row] * np.exp(eta[row])
    for row in range(rows - 1, -1, -1):
        risk = curvature[row]
        at_risk += risk
        for column in range(size):
            at_risk_x[column] += risk * x[column, row]
        hazard[row] = residual[row] = 0.0
        if y[row] == 0:
            continue
        tied += risk
        tied_weight += weights[row]
        tied_rows += weights[row] > 0
        likelihood += weights[row] * eta[row]
        for column in range(size):
            tied_x[column] += risk * x[column, row]
        if row > 0 and time[row - 1] == time[row]:
            continue
        for removed in range(tied_rows):
            gone, weight = removed / tied_rows, tied_weight / tied_rows
            inverse = 1 / (at_risk - gone * tied)
            likelihood += weight * np.log(inverse)
            hazard[row] += weight * inverse
            residual[row] += weight * inverse * gone
            mean_weight[events] = weight
            for column in range(size):
                means[column, events] = (at_risk_x[column] - gone * tied_x[column]) * inverse
            events += 1
        tied = tied_weight = 0.0
        tied_rows = 0
        for column in range(size):
            tied_x[column] = 0.0
    cumulative = spared = 0.0
    for row in range(rows):
        cumulative += hazard[row]
        hazard[row] = cumulative
        if row == 0 or time[row - 1] != time[row]:
            spared = residual[row]
        curvature[row] *= cumulative - spared * y[row]
        residual[row] = weights[row] * y[row] - curvature[row]
    _add_gram(means, mean_weight, events, -1.0, information)
    return likelihood


@kernel
def _solve(lower: Floats, vector: Floats) -> bool:
    """Solve in place by Cholesky's method. False when the matrix is singular."""
    size = len(vector)
    for row in range(size):
        scale = lower[row, row]
        for column in range(row + 1):
            rest = lower[row, column] - _dot(lower[row, :column], lower[column, :column])
            if column == row and not rest > 1e-11 * abs(scale):
                return False
            lower[row, column] = np.sqrt(rest) if column == row else rest / lower[column, column]
        vector[row] = (vector[row] - _dot(lower[row, :row], vector[:row])) / lower[row, row]
    for row in range(size - 1, -1, -1):
        vector[row] /= lower[row, row]
        for column in range(row):
            vector[column] -= lower[row, column] * vector[row]
    return True


@kernel
def derivatives(family: int, x: Floats, data: Floats, weights: Floats, beta: Floats, work: Floats) -> tuple:
    """Log-likelihood, score and the information's lower triangle. `data` holds y, the offset and the time.

    `work` has five more rows than x, and is left holding each row's residual, curvature and (Cox) the
    cumulative baseline hazard at its time.
    """
    size, rows = x.shape
    eta, score, information = work[-1], np.empty(size), np.zeros((size, size))
    for row in range(rows):
        eta[row] = data[1, row]
    for column in range(size):
        coefficient = beta[column]
        for row in range(rows):
            eta[row] += coefficient * x[column, row]
    if family == COX:
        likelihood = _cox_terms(x, eta, data[0], data[2], weights, work, information)
    elif family == LOGISTIC:
        likelihood = _logistic_terms(eta, data[0], weights, work[0], work[1])
    else:
        likelihood = _cloglog_terms(eta, data[0], weights, work[0], work[1])
    _add_gram(x, work[1], rows, 1.0, information)
    for column in range(size):
        score[column] = _dot(x[column], work[0])
    return likelihood, score, information


@kernel
def maximise(
    family: int,
    x: Floats,
    data: Floats,
    weights: Floats,
    ridge: Floats,
    beta: Floats,
    tolerance: float,
    with_hazard: bool,
) -> tuple:
    """Newton steps with halving for each row of weights, from and into that row of beta.

    Returns whether each converged, and if asked the Cox cumulative baseline hazard at the last time.
    """
    size = len(x)
    work = np.empty((size + 5, x.shape[1]))
    converged, hazard = np.zeros(len(weights), np.bool_), np.zeros(len(weights))
    for lane in range(len(weights)):
        current, step, best = beta[lane], np.zeros(size), -np.inf
        for _ in range(MOST_STEPS):
            likelihood, score, information = derivatives(family, x, data, weights[lane], current, work)
            for column in range(size):
                likelihood -= ridge[column] * current[column] ** 2 / 2
                score[column] -= ridge[column] * current[column]
                information[column, column] += ridge[column]
            if not likelihood >= best - 1e-10 * abs(best):
                for column in range(size):
                    step[column] /= 2
                    current[column] -= step[column]
                continue
            if not _solve(information, score):
                break
            best, step, moved, largest = likelihood, score, 0.0, 0.0
            for column in range(size):
                moved = max(moved, abs(step[column]))
            for column in range(size):
                step[column] *= min(1.0, 5 / moved)
                current[column] += step[column]
                largest = max(largest, abs(current[column]))
            converged[lane] = moved < tolerance
            if converged[lane] or largest > RUNAWAY:
                break
        if with_hazard and converged[lane]:
            derivatives(family, x, data, weights[lane], current, work)
            hazard[lane] = work[2, -1]
    return converged, hazard
