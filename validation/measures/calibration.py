"""Calibration intercept, slope and smooth curve (Van Calster et al. 2016; McLernon et al. 2023;
van Geloven et al. 2022)."""

import numpy as np

from ..arrays import Floats, ratio, sum_by
from ..estimate import wald
from ..outcome import Draw, Kind, Window
from ..regression.fits import Regression
from ..regression.newton import CLOGLOG, COX, LOGISTIC
from ..regression.splines import spline_basis
from .measure import Analytic, ContrastMeasure, Name

# Resamples summarise the distance to the curve over this many risk bins; the estimate uses every row.
RESAMPLED_BINS = 512


def link(risk: Floats, kind: Kind) -> Floats:
    """logit for a binary outcome, else cloglog. A risk of exactly 0 or 1 moves halfway to the nearest other risk."""
    inner = risk[(risk > 0) & (risk < 1)]
    lowest, highest = inner.min(initial=0.5) / 2, (1 + inner.max(initial=0.5)) / 2
    risk = np.clip(risk, max(lowest, 1e-300), min(highest, 1 - 1e-16))
    return np.log(risk) - np.log1p(-risk) if kind == "binary" else np.log(-np.log1p(-risk))


def inverse_link(eta: Floats, kind: Kind) -> Floats:
    """The risk for a value on the scale of `link`."""
    odds_or_hazard = np.exp(np.minimum(eta, 50))
    return odds_or_hazard / (1 + odds_or_hazard) if kind == "binary" else -np.expm1(-odds_or_hazard)


def outcome_regression(window: Window, x: Floats, offset: Floats | None = None) -> Regression:
    """Regress the outcome at the horizon on x: logistic, Cox, or least squares on pseudo-values.

    Cox has no intercept, so a survival outcome also takes pseudo-values when there is an offset to test.
    """
    if window.kind == "binary":
        return Regression(LOGISTIC, x, window.case, offset=offset)
    if window.kind == "survival" and offset is None:
        return Regression(COX, x, window.case, time=window.time)
    return Regression(CLOGLOG, x, window.pseudo_values(), offset=offset)


class _Fitted(ContrastMeasure):
    undefined = "The calibration model did not converge: too few events, or risks that separate them completely."

    def obstacle(self) -> str | None:
        constant = np.ptp(self.subject.values) == 0
        return super().obstacle() or ("Every patient has the same predicted risk." if constant else None)


class CalibrationSlope(_Fitted):
    """The coefficient of the linked risk: 1 is right, and below 1 the risks are too extreme."""

    metrics = ("calibration_slope",)

    def regress(self) -> Regression:
        return outcome_regression(self.window, link(self.subject.values, self.window.kind)[:, None])

    def point(self) -> Floats:
        self.regression = self.regress()
        self.fit = self.regression.fit(self.window.weight)
        return self.fit.coefficients[-1:] if self.fit.converged else np.array([np.nan])

    def compute(self, draw: Draw) -> Floats:
        return self.regression.refit(draw.counts)[-1:]

    def analytic(self, values: Floats) -> list[Analytic]:
        method = "Wald, sandwich" if self.regression.family == CLOGLOG else "Wald"
        return [Analytic(wald(values[0], self.fit.standard_errors[-1], method))]


class CalibrationIntercept(CalibrationSlope):
    """The intercept with the slope fixed at 1: 0 is right, and above 0 the risks are too low."""

    metrics = ("calibration_intercept",)

    def obstacle(self) -> str | None:
        return ContrastMeasure.obstacle(self)

    def regress(self) -> Regression:
        linked = link(self.subject.values, self.window.kind)
        return outcome_regression(self.window, np.empty((len(linked), 0)), offset=linked)


class SmoothCalibration(_Fitted):
    """A three-knot spline of the linked risk, and the mean, median and 90th percentile of its distance from the
    predictions (Austin and Steyerberg 2019; Austin et al. 2020). Tied knots leave a straight line."""

    metrics = ("ici", "e50", "e90")

    def names(self) -> list[Name]:
        return super().names() + [("calibration_curve", float(risk)) for risk in self.subject.curve_risks]

    def point(self) -> Floats:
        risk, grid = self.subject.values, self.subject.curve_risks
        linked = link(risk, self.window.kind)
        knots = np.quantile(linked, [0.1, 0.5, 0.9])
        knots = knots if len(np.unique(knots)) == 3 and len(np.unique(linked)) > 2 else np.empty(0)
        basis = spline_basis(linked, knots)
        self.regression = outcome_regression(self.window, basis)
        fit = self.regression.fit(self.window.weight)
        if not fit.converged:
            return np.full(len(self.names()), np.nan)
        self.bins = self.subject.rank * RESAMPLED_BINS // (self.subject.rank.max() + 1)
        self.bins = np.unique(self.bins, return_inverse=True)[1].astype(np.int64)
        sizes = np.bincount(self.bins)
        self.bin_risk = np.bincount(self.bins, risk) / sizes
        grid_basis = spline_basis(link(grid, self.window.kind), knots)
        self.support = np.vstack([spline_basis(np.bincount(self.bins, linked) / sizes, knots), grid_basis])
        smooth = self._smooth(np.vstack([basis, grid_basis]), fit.equation[:, None])
        return _distances_and_curve(smooth, risk, self.window.whole.counts)[:, 0]

    def compute(self, draw: Draw) -> Floats:
        smooth = self._smooth(self.support, self.regression.refit(draw.counts))
        counts = sum_by(self.bins, draw.counts, len(self.bin_risk))
        return _distances_and_curve(smooth, self.bin_risk, counts)

    def _smooth(self, basis: Floats, equations: Floats) -> Floats:
        return inverse_link(equations[0] + np.einsum("ij,jk->ik", basis, equations[1:]), self.window.kind)


def _distances_and_curve(smooth: Floats, risk: Floats, counts: Floats) -> Floats:
    """`smooth` holds the curve at each risk, and then at the points to be drawn."""
    distance = np.abs(smooth[: len(risk)] - risk[:, None])
    mean = ratio((distance * counts).sum(axis=0), counts.sum(axis=0))
    return np.vstack([mean, *_quantiles(distance, counts, (0.5, 0.9)), smooth[len(risk) :]])


def _quantiles(values: Floats, counts: Floats, levels: tuple[float, ...]) -> list[Floats]:
    """R's type 7 quantiles of each column, its rows repeated by their counts."""
    order = np.argsort(values, axis=0)
    values, lanes = np.take_along_axis(values, order, axis=0), np.arange(values.shape[1])
    reached = np.cumsum(np.take_along_axis(counts, order, axis=0), axis=0)
    # Sampling weights may be on any scale; small ones must not collapse the order statistics.
    reached *= np.maximum(1, ratio(np.count_nonzero(counts, axis=0).astype(float), reached[-1]))
    quantiles = []
    for level in levels:
        fraction, place = np.modf((reached[-1] - 1) * level)
        low, high = (
            values[np.minimum((reached <= at).sum(axis=0), len(values) - 1), lanes] for at in (place, place + 1)
        )
        quantiles.append(low + fraction * (high - low))
    return quantiles
