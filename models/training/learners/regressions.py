"""Logistic and Cox regression as learners, plain and penalised."""

import numpy as np

from ....validation.arrays import Floats
from ....validation.outcome import Outcome
from ....validation.regression.fits import fit_cox, fit_logistic
from ...parts.estimators import Linear
from ..fitted import Fitted, Settings, with_risk
from ..sample import Sample
from .penalised import PenalisedRegression, Penalty

# Enough to give a maximum where columns are collinear or a rare level has no events.
RESCUE_RIDGE = 1.0


def linear_fit(x: Floats, outcome: Outcome, ridge: float = 0.0) -> Linear:
    """The log odds, or the log hazard ratio against the average row."""
    varies, weights = np.ptp(x, axis=0) > 0, outcome.weight / outcome.weight.mean()
    coefficients, columns = np.zeros(x.shape[1]), x if varies.all() else x[:, varies]
    if outcome.kind == "binary":
        fit = fit_logistic(columns, outcome.status == 1, weights=weights, ridge=ridge)
    else:
        fit = fit_cox(columns, outcome.time, outcome.status == 1, weights=weights, ridge=ridge)
    if not fit.converged and not ridge:
        return linear_fit(x, outcome, RESCUE_RIDGE)
    coefficients[varies] = fit.coefficients[int(outcome.kind == "binary") :]
    intercept = fit.coefficients[0] if outcome.kind == "binary" else -x.mean(axis=0) @ coefficients
    return Linear(coefficients=coefficients, intercept=float(intercept))


def fit_regression(sample: Sample, settings: Settings, seed: int) -> Fitted:
    return _fitted(linear_fit(sample.x, sample.outcome), sample)


def fit_penalised(sample: Sample, settings: Settings, seed: int) -> Fitted:
    regression = PenalisedRegression(sample.x, sample.outcome, Penalty(mixing=settings["mixing"]))
    found = regression.path(np.array([settings["strength"]]), 1e-4)[0]
    return _fitted(Linear(coefficients=found[1:], intercept=float(found[0])), sample)


def _fitted(linear: Linear, sample: Sample) -> Fitted:
    if not sample.binary:
        # Centred, or the baseline at values of zero could round to a survival of 0 or 1.
        linear = Linear(coefficients=linear.coefficients, intercept=float(-sample.x.mean(axis=0) @ linear.coefficients))
    return Fitted(with_risk(linear, sample), np.abs(linear.coefficients) * sample.x.std(axis=0))
