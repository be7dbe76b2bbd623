"""Performance under censoring weights that depend on each patient's covariates (Robins and Finkelstein 2000)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats, Ints
from ..evaluation import Evaluation, Prediction, evaluate
from ..measures.measure import Measure
from ..outcome import Outcome, Window
from ..regression.fits import Regression
from ..regression.inference import independent_columns
from ..regression.newton import COX
from ..resampling import Plan, Resampling


class CensoringModel:
    """A Cox model of being lost before the horizon. At a tied time, events leave before anyone is lost."""

    def __init__(self, window: Window, covariates: Floats) -> None:
        x = covariates[window.order]
        x = x[:, independent_columns(x)]
        self.window, self.x = window, x - x.mean(axis=0)
        step = 2 * np.unique(window.time, return_inverse=True)[1] + window.lost
        self.regression = Regression(COX, self.x, window.lost, time=step.astype(float))
        self.fit = self.regression.fit(window.weight)

    def weights(self, counts: Floats, coefficients: Floats) -> Floats:
        """Counts times 1/G(T- | x), or 1/G(h- | x), for the rows that were not lost; one column per resample."""
        lost, risk = self.window.lost, np.exp(self.x @ coefficients)
        at_risk = np.cumsum((counts * risk)[::-1], axis=0)[::-1]
        steps = np.divide(counts * lost[:, None], at_risk, out=np.zeros(counts.shape), where=at_risk > 0)
        return (counts * np.exp(np.minimum(np.cumsum(steps, axis=0) * risk, 50)))[~lost]

    def whole(self) -> Floats:
        return self.weights(self.window.weight[:, None], self.fit.coefficients[:, None])[:, 0]


@dataclass(frozen=True)
class _RefittedPlan(Plan):
    model: CensoringModel
    everyone: Plan

    def counts(self, numbers: range) -> Floats:
        counts = self.everyone.counts(numbers)
        coefficients = self.model.regression.refit(counts)[1:]
        return self.model.weights(
            counts, np.where(np.isnan(coefficients), self.model.fit.coefficients[:, None], coefficients)
        )


@dataclass(frozen=True)
class _Refitted(Resampling):
    """Resamples the lost too, and refits their model. A cohort large enough to be thinned keeps its weights."""

    model: CensoringModel = field(kw_only=True)

    def plan(self, window: Window) -> Plan:
        everyone = super().plan(self.model.window)
        if everyone.kept is not None:
            return super().plan(window)
        return _RefittedPlan(window, self.seed, None, None, model=self.model, everyone=everyone)


def evaluate_with_censoring_model(
    outcome: Outcome,
    horizon: float,
    predictions: Sequence[Prediction],
    model: CensoringModel,
    *,
    thresholds: Sequence[float],
    resampling: Resampling,
    measures: Sequence[type[Measure]],
) -> Evaluation:
    """The one evaluation on the patients whose outcome is known, each standing also for those like them who were
    lost. Limits come from resampling, and `n` counts only those rows."""
    known: Ints = model.window.order[~model.window.lost]
    completed = replace(outcome.take(known), weight=model.whole(), independent=False)
    return evaluate(
        completed,
        horizon,
        [prediction.take(known) for prediction in predictions],
        thresholds=thresholds,
        resampling=_Refitted(**vars(resampling), model=model),
        measures=measures,
    )
