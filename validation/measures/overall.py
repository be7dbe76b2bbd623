"""Observed and expected risk, their ratio, and the Brier score."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Floats, ratio, weighted_sum
from ..estimate import Estimate, Z, reaching, wald, wilson
from ..outcome import Draw, Window
from .measure import Analytic, ContrastMeasure, Measure, Name, Subject


def observed_risk(window: Window) -> Estimate:
    """The proportion, 1 - Kaplan-Meier, or the Aalen-Johansen estimate at the horizon, for independent rows.

    Limits are Wilson's, or log-log as in R's survfit. The infinitesimal jackknife used here equals Greenwood's
    variance when there are no competing events.
    """
    risk = min(float(window.whole.observed[0]), 1.0)
    if window.kind == "binary" or not (window.case.any() and window.control.any()):
        return wilson(risk, int((~window.lost).sum()))
    error = float(np.linalg.norm(window.derivative(window.case) - risk)) / len(window)
    base = 1 - risk if window.kind == "survival" else risk
    stretch = math.exp(min(Z * error / abs(base * math.log(base)), 700))
    ends = [base**stretch, base ** (1 / stretch)]
    lower, upper = sorted(1 - end for end in ends) if window.kind == "survival" else ends
    return Estimate(risk, lower, upper, "log-log", standard_error=error)


def unanimous_risk(window: Window) -> Estimate | None:
    """Wilson's limits, by patients, where none or all had the event. Every resample then repeats the estimate."""
    if window.case.any() and window.control.any():
        return None
    return wilson(float(window.case.any()), window.patients(~window.lost))


def through(risk: Estimate, rising: Callable[[float], float]) -> Estimate:
    """A rising function of a risk of 0 or 1, with the standard error that its one-sided limits imply."""
    found = risk.mapped(rising)
    return replace(found, standard_error=((found.upper or 0) - (found.lower or 0)) / Z)


class ObservedRisk(Measure):
    needs = "outcome"
    metrics = ("observed_risk",)

    def compute(self, draw: Draw) -> Floats:
        return draw.observed[None]

    def analytic(self, values: Floats) -> list[Analytic]:
        return [Analytic(observed_risk(self.window))]

    def refine(self, name: Name, estimate: Estimate) -> Estimate:
        return unanimous_risk(self.window) or estimate


class ExpectedRisk(Measure):
    """The mean predicted risk."""

    metrics = ("expected_risk",)

    def obstacle(self) -> None:
        return None

    def compute(self, draw: Draw) -> Floats:
        return ratio(weighted_sum(self.subject.values, draw.counts), draw.total)[None]


class ObservedOverExpected(Measure):
    """O/E, with Wald limits on the log scale that take E as fixed (Debray et al. 2017)."""

    metrics = ("oe_ratio",)
    undefined = "Every predicted risk is zero."

    def compute(self, draw: Draw) -> Floats:
        return ratio(draw.observed * draw.total, weighted_sum(self.subject.values, draw.counts))[None]

    def analytic(self, values: Floats) -> list[Analytic]:
        observed, value = observed_risk(self.window), float(values[0])
        if not observed.value or not observed.standard_error:
            return [Analytic(Estimate(value))]
        stretch = math.exp(Z * observed.standard_error / observed.value)
        error = observed.standard_error / float(self.subject.values.mean())
        return [Analytic(Estimate(value, value / stretch, value * stretch, "Wald, log scale", standard_error=error))]

    def refine(self, name: Name, estimate: Estimate) -> Estimate:
        if estimate.value is None or (observed := unanimous_risk(self.window)) is None:
            return estimate
        expected = float(np.average(self.subject.values, weights=self.window.weight))
        return through(observed, lambda risk: risk / expected)


class Brier(Measure):
    """Mean squared error with censoring weights (Graf et al. 1999); limits as riskRegression::Score gives them."""

    metrics = ("brier",)

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.errors = (self.window.case - subject.values) ** 2

    def compute(self, draw: Draw) -> Floats:
        return ratio(weighted_sum(self.errors, draw.weights), draw.total)[None]

    def analytic(self, values: Floats) -> list[Analytic]:
        rows = len(self.window)
        influence = (self.window.derivative(self.errors) - values[0]) / (math.sqrt(rows * (rows - 1)) or math.nan)
        return [Analytic(wald(values[0], float(np.linalg.norm(influence)), "influence function", (0, 1)), influence)]

    def refine(self, name: Name, estimate: Estimate) -> Estimate:
        """The score is the mean of p^2 + case (1 - 2p), so it moves with the risk that unanimous patients may hide."""
        if estimate.value is None or (observed := unanimous_risk(self.window)) is None:
            return estimate
        slope = 1 - 2 * float(np.average(self.subject.values, weights=self.window.weight))
        ends = estimate.value + slope * (np.array([observed.lower, observed.upper]) - observed.value)
        return reaching(estimate, *np.clip(np.sort(ends), 0, 1))


class ScaledBrier(ContrastMeasure):
    """1 - Brier / (O (1 - O)): the gain over giving everyone the observed risk (Kattan and Gerds 2018)."""

    metrics = ("brier_scaled",)

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.brier = Brier(subject)

    def compute(self, draw: Draw) -> Floats:
        return 1 - ratio(self.brier.compute(draw), np.round(draw.observed * (1 - draw.observed), 14))
