"""Array types, and the sums that every measure takes over a block of resamples."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

# Loose on purpose: NumPy's stubs lose the element type through bincount, division and the like.
Floats = NDArray[Any]
Ints = NDArray[Any]
Flags = NDArray[np.bool_]

# Serial kernels that release the interpreter lock: numba's own threading can abort a threaded server.
kernel = numba.njit(cache=True, nogil=True, error_model="numpy")


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Divide, giving NaN where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator != 0, numerator / denominator, np.nan)


def weighted_sum(values: Floats | Flags, weights: Floats) -> Floats:
    """Sum one value per row under each column of weights."""
    return np.einsum("i,ij->j", np.asarray(values, dtype=float), weights)


def sum_after(values: Floats) -> Floats:
    """For each row, the sum of the rows that follow it."""
    return np.append(np.cumsum(values[:0:-1])[::-1], 0.0)


@kernel
def sum_by(bins: Ints, weights: Floats, size: int) -> Floats:
    """Total each column of weights within each bin."""
    totals = np.zeros((size, weights.shape[1]))
    for row in range(len(bins)):
        target = bins[row]
        for lane in range(weights.shape[1]):
            totals[target, lane] += weights[row, lane]
    return totals
