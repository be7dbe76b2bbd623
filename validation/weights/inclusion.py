"""The probability of being analysed, for inverse probability weighting (Seaman and White 2013)."""

import numpy as np

from ..arrays import Flags, Floats
from ..measures.calibration import inverse_link
from ..regression.fits import fit_logistic

FITTED_ROWS = 250_000


def inclusion_probability(x: Floats, included: Flags, seed: int) -> Floats | None:
    """Logistic regression on x (rows by variables), with a ridge so light that it matters only under separation."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(x))[:FITTED_ROWS])
    fit = fit_logistic(x[rows], included[rows], ridge=0.1)
    if not fit.converged:
        return None
    return inverse_link(fit.coefficients[0] + np.einsum("ij,j->i", x, fit.coefficients[1:]), "binary")
