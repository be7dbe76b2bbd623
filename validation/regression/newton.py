"""Compiled Newton iterations for weighted logistic, Cox and complementary log-log regression.

`x` holds one variable per row, so that sums run along memory. Cox data are sorted by time, events first.
"""

import numba
import numpy as np

from ..arrays import Floats, Ints, kernel
from .elementary import exp, log

LOGISTIC, CLOGLOG, COX = 0, 1, 2
MOST_STEPS = 200
# A standardised coefficient this large means that the likelihood has no maximum (separation).
RUNAWAY = 500.0

_summing_kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
_elementwise_kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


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


@_summing_kernel
def _total(values: Floats) -> float:
    total = 0.0
    for row in range(len(values)):
        total += values[row]
    return total


@_elementwise_kernel
def _logistic_terms(eta: Floats, y: Floats, weights: Floats, residual: Floats, curvature: Floats, term: Floats) -> None:
    for row in range(len(eta)):
        curvature[row] = exp(-abs(eta[row]))
    for row in range(len(eta)):
        term[row] = weights[row] * (y[row] * eta[row] - max(eta[row], 0.0) - log(1 + curvature[row]))
    for row in range(len(eta)):
        small = curvature[row]
        larger = 1 / (1 + small)
        residual[row] = weights[row] * (y[row] - (larger if eta[row] > 0 else small * larger))
        curvature[row] = weights[row] * small * larger * larger


@_elementwise_kernel
def _cloglog_terms(eta: Floats, y: Floats, weights: Floats, residual: Floats, curvature: Floats, term: Floats) -> None:
    """Least squares of y on 1 - exp(-exp(eta)), with the Gauss-Newton curvature."""
    for row in range(len(eta)):
        curvature[row] = exp(min(eta[row], 5.0))
    for row in range(len(eta)):
        term[row] = exp(-curvature[row])
    for row in range(len(eta)):
        slope, error = curvature[row] * term[row], y[row] - 1 + term[row]
        term[row] = -weights[row] * error * error / 2
        residual[row] = weights[row] * error * slope
        curvature[row] = weights[row] * slope * slope


@kernel
def _tied_events(family: int, data: Floats, weights: Floats) -> tuple[Ints, Floats]:
    """For each event with weight: its row, the first row at its time and the row after its last tie; then the share
    of its ties that Efron's method takes as gone, and their mean weight, as in R's coxph."""
    y, time, rows = data[0], data[2], len(weights) if family == COX else 0
    found, firsts = np.empty(rows + 1, np.int64), np.empty(rows + 1, np.int64)
    events = first = 0
    for row in range(rows):
        first = row if time[row] != time[first] else first
        found[events], firsts[events] = row, first
        events += (y[row] != 0) & (weights[row] > 0)
    places, shares = np.empty((3, events), np.int64), np.empty((2, events))
    start, total = 0, 0.0
    for last in range(events):
        total += weights[found[last]]
        if last + 1 == events or firsts[last + 1] != firsts[last]:
            each = 1 / (last + 1 - start)
            for event in range(start, last + 1):
                places[0, event], places[1, event], places[2, event] = found[event], firsts[event], found[last] + 1
                shares[0, event], shares[1, event] = (event - start) * each, total * each
            start, total = last + 1, 0.0
    return places, shares


@kernel
def _risk_set_sums(risk: Floats, values: Floats, places: Ints, gone: Floats, later: Floats, out: Floats) -> None:
    """Risk times value, summed over each event's risk set less the share of its ties that is gone."""
    total = later[len(risk)] = 0.0
    for row in range(len(risk) - 1, -1, -1):
        total += risk[row] * values[row]
        later[row] = total
    for event in range(len(gone)):
        out[event] = (1 - gone[event]) * later[places[1, event]] + gone[event] * later[places[2, event]]


@_elementwise_kernel
def _cox_terms(x: Floats, weights: Floats, places: Ints, shares: Floats, work: Floats, information: Floats) -> tuple:
    """Efron's partial likelihood, and how the last cumulative hazard falls as each coefficient rises."""
    size, rows = x.shape
    residual, curvature, hazard, eta, means = work[0], work[1], work[2], work[-1], work[4 : 4 + size]
    gone, mean_weight, events = shares[0], shares[1], shares.shape[1]
    inverse, later, drift = work[3, :events], np.empty(rows + 1), np.empty(size)
    for row in range(rows):
        residual[row] = exp(eta[row])
    _risk_set_sums(residual, weights, places, gone, later, inverse)
    for row in range(rows):
        curvature[row] = weights[row] * residual[row]
    for event in range(events):
        hazard[event] = log(inverse[event])
        inverse[event] = 1 / inverse[event]
    likelihood = -_dot(mean_weight, hazard)
    for column in range(size):
        mean = means[column]
        _risk_set_sums(curvature, x[column], places, gone, later, mean)
        for event in range(events):
            mean[event] *= inverse[event]
            hazard[event] = mean[event] * inverse[event]
        drift[column] = _dot(mean_weight, hazard)
    _add_gram(means, mean_weight, events, -1.0, information)
    spared, cumulative = later, 0.0
    for row in range(rows):
        hazard[row] = spared[row] = 0.0
    for event in range(events):
        hazard[places[1, event]] += mean_weight[event] * inverse[event]
        spared[places[1, event]] += mean_weight[event] * inverse[event] * gone[event]
    for row in range(rows):
        cumulative += hazard[row]
        hazard[row] = cumulative
        curvature[row] *= cumulative
        residual[row] = -curvature[row]
    for event in range(events):
        row = places[0, event]
        curvature[row] *= 1 - spared[places[1, event]] / hazard[row]
        residual[row] = weights[row] - curvature[row]
        likelihood += weights[row] * eta[row]
    return likelihood, drift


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
    places, shares = _tied_events(family, data, weights)
    return _derivatives(family, x, data, weights, places, shares, beta, work)[:3]


@kernel
def _derivatives(
    family: int, x: Floats, data: Floats, weights: Floats, places: Ints, shares: Floats, beta: Floats, work: Floats
) -> tuple:
    size, rows = x.shape
    eta, score, information = work[-1], np.empty(size), np.zeros((size, size))
    offset = data[1]
    for row in range(rows):
        eta[row] = offset[row]
    for column in range(size):
        coefficient, values = beta[column], x[column]
        for row in range(rows):
            eta[row] += coefficient * values[row]
    if family == COX:
        likelihood, drift = _cox_terms(x, weights, places, shares, work, information)
    else:
        if family == LOGISTIC:
            _logistic_terms(eta, data[0], weights, work[0], work[1], work[3])
        else:
            _cloglog_terms(eta, data[0], weights, work[0], work[1], work[3])
        likelihood, drift = _total(work[3]), np.zeros(size)
    _add_gram(x, work[1], rows, 1.0, information)
    for column in range(size):
        score[column] = _dot(x[column], work[0])
    return likelihood, score, information, drift


@kernel
def maximise(
    family: int, x: Floats, data: Floats, weights: Floats, ridge: Floats, beta: Floats, tolerance: float
) -> tuple:
    """Newton steps with halving for each row of weights, from and into that row of beta.

    Returns whether each converged, and for Cox the cumulative baseline hazard at the last time.
    """
    size = len(x)
    work = np.empty((size + 5, x.shape[1]))
    converged, hazard = np.zeros(len(weights), np.bool_), np.zeros(len(weights))
    for lane in range(len(weights)):
        current, step, best = beta[lane], np.zeros(size), -np.inf
        places, shares = _tied_events(family, data, weights[lane])
        for _ in range(MOST_STEPS):
            likelihood, score, information, drift = _derivatives(
                family, x, data, weights[lane], places, shares, current, work
            )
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
            if family == COX:
                # Carried through the last step to first order, which is as exact as that step and saves a pass.
                hazard[lane] = work[2, -1] * np.exp(-_dot(drift, step) / work[2, -1])
            if converged[lane] or largest > RUNAWAY:
                break
    return converged, hazard
