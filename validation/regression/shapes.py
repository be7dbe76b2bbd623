"""Is a predictor's effect a straight line? Splines for continuous ones, and categories for ordinal ones."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..comparison.significance import Significance
from ..estimate import Estimate
from ..outcome import Window
from .fits import Fit
from .inference import fit_window, ratios, wald_test
from .splines import spline_basis

KNOT_QUANTILES = ((0.1, 0.5, 0.9), (0.05, 0.35, 0.65, 0.95), (0.05, 0.275, 0.5, 0.725, 0.95))


@dataclass(frozen=True)
class Shape:
    """Hazard or odds ratios at the points asked for, against the reference; Wald tests of any effect and of a
    departure from a straight line; and the AIC of each form that was tried."""

    ratios: list[Estimate]
    overall: Significance
    nonlinear: Significance
    aic: dict[str, float]
    form: str


def _aic(window: Window, fit: Fit) -> float:
    """With weights scaled to average 1, so that their unit does not choose the model."""
    return float(-2 * fit.log_likelihood / window.weight.mean() + 2 * len(fit.coefficients))


def _shape(fit: Fit, contrasts: Floats, aic: dict[str, float], form: str) -> Shape:
    """The predictor's columns come first in the fit, the straight line leading."""
    size = contrasts.shape[1]
    padded = np.pad(contrasts, [(0, 0), (0, len(fit.centre) - size)])
    return Shape(ratios(fit, padded), wald_test(fit, range(size)), wald_test(fit, range(1, size)), aic, form)


def spline_shape(window: Window, values: Floats, others: Floats, points: Floats, reference: float) -> Shape | None:
    """The restricted cubic spline with 3, 4 or 5 knots at Harrell's quantiles that has the lowest AIC, adjusted
    for the others, as R's rms. Knots that tie count once. None when no spline can be fitted."""
    fits = {}
    for quantiles in KNOT_QUANTILES:
        knots = np.unique(np.quantile(values, quantiles))
        if len(knots) >= 3 and (form := f"{len(knots)} knots") not in fits:
            fit = fit_window(window, np.column_stack([spline_basis(values, knots), others]))
            if fit.converged:
                fits[form] = knots, fit
    if not fits:
        return None
    aic = {form: _aic(window, fit) for form, (_, fit) in fits.items()}
    form = min(aic, key=aic.__getitem__)
    knots, fit = fits[form]
    return _shape(fit, spline_basis(points, knots) - spline_basis(np.array([reference]), knots), aic, form)


def ordinal_shape(window: Window, values: Floats, others: Floats) -> Shape | None:
    """Each distinct value as a category, against the lowest, and whether that fits better than a straight line."""
    levels = np.unique(values)

    def basis(x: Floats) -> Floats:
        return np.column_stack([x - levels[0], x[:, None] == levels[2:]])

    line, fit = (fit_window(window, np.column_stack([own, others])) for own in (values, basis(values)))
    if not (line.converged and fit.converged):
        return None
    return _shape(fit, basis(levels), {"number": _aic(window, line), "categories": _aic(window, fit)}, "categories")
