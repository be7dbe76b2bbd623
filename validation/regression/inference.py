"""Limits and tests for a regression on a window, valid also when rows repeat or carry sampling weights."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, sum_by
from ..comparison.significance import Significance, chi_square, untestable
from ..estimate import Estimate, Z, not_estimable
from ..measures.calibration import inverse_link
from ..outcome import Window
from .fits import Fit, Regression
from .newton import CLOGLOG, COX, LOGISTIC
from .risk_sets import RiskSets

# A log ratio this uncertain has run off towards infinity.
_WIDEST_LOG_ERROR = 10.0


def all_zero(values: Floats, covariance: Floats) -> Significance:
    """The Wald or score test that all the values are zero."""
    variances = np.diag(covariance)
    if not (variances > 0).all():
        return untestable("There are too few events to test it.")
    scale = np.sqrt(variances)
    inverse = np.linalg.pinv(covariance / np.outer(scale, scale), hermitian=True)
    return chi_square(float((values / scale) @ inverse @ (values / scale)), len(values))


def by_patient(window: Window, scores: Floats) -> Floats:
    """Each patient's total of each column."""
    return sum_by(window.patient, np.ascontiguousarray(scores), int(window.patient.max()) + 1)


def fit_window(window: Window, x: Floats, *, family: int | None = None, offset: Floats | None = None) -> Fit:
    """By default logistic regression, or Cox regression of the cause-specific hazard. x is in the window's order.

    Unless rows are independent and unweighted, the covariance is the sandwich over patients (Lin and Wei 1989).
    """
    family = (LOGISTIC if window.kind == "binary" else COX) if family is None else family
    y = window.pseudo_values() if family == CLOGLOG else window.case
    fit = Regression(family, x, y, offset=offset, time=window.time).fit(window.weight)
    if window.independent or not fit.converged or not len(fit.coefficients):
        return fit
    design = x - fit.centre if family == COX else np.column_stack([np.ones(len(x)), x])
    eta, bread = design @ fit.coefficients + (0 if offset is None else offset), fit.covariance
    if family == COX:
        scores = RiskSets(window, x, eta).scores(np.ones(len(x)))
    elif family == LOGISTIC:
        scores = design * (window.weight * (y - inverse_link(eta, "binary")))[:, None]
    else:
        hazard = np.exp(np.minimum(eta, 30))
        gradient = design * (hazard * np.exp(-hazard))[:, None]
        scores = gradient * (window.weight * (y + np.expm1(-hazard)))[:, None]
        bread = np.linalg.inv((gradient.T * window.weight) @ gradient)
    influence = by_patient(window, scores) @ bread
    return replace(fit, covariance=influence.T @ influence)


def slopes_of(fit: Fit) -> tuple[Floats, Floats]:
    """The coefficients of x, and their covariance, without any intercept."""
    start = len(fit.coefficients) - len(fit.centre)
    return fit.coefficients[start:], fit.covariance[start:, start:]


def wald_test(fit: Fit, columns: Ints | range) -> Significance:
    """That these columns of x have no effect."""
    slopes, covariance = slopes_of(fit)
    return all_zero(slopes[columns], covariance[columns][:, columns])


def exponentiated(value: float, standard_error: float) -> Estimate:
    """A ratio, with Wald limits, from its logarithm."""
    if not standard_error < _WIDEST_LOG_ERROR or not abs(value) < 100:
        return not_estimable("Too few events to estimate it.")
    ends = (math.exp(value + side * Z * standard_error) for side in (0, -1, 1))
    return Estimate(*ends, method="Wald, log scale")


def ratios(fit: Fit, contrasts: Floats) -> list[Estimate]:
    """The hazard or odds ratio for each row of differences in x."""
    if not fit.converged:
        return [not_estimable("The regression did not converge: too few events.")] * len(contrasts)
    slopes, covariance = slopes_of(fit)
    errors = np.sqrt(np.abs(np.einsum("ij,jk,ik->i", contrasts, covariance, contrasts)))
    return [exponentiated(value, error) for value, error in zip(contrasts @ slopes, errors, strict=True)]


def independent_columns(x: Floats) -> Ints:
    """The columns, from the left, that vary and are not a combination of earlier ones."""
    centred = x - x.mean(axis=0)
    left = centred.T @ centred
    spread, kept = np.diag(left).copy(), []
    for column in range(x.shape[1]):
        if np.ptp(x[:, column]) > 0 and left[column, column] > 1e-8 * spread[column]:
            kept.append(column)
            left = left - np.outer(left[column], left[column]) / left[column, column]
    return np.array(kept, dtype=np.int64)
