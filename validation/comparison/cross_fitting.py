"""Risks from a small regression fitted on the cohort itself, each patient predicted by a fit that never saw them."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..measures.calibration import inverse_link, outcome_regression
from ..outcome import CASE, Outcome

FOLDS = 10
MOST_ROWS = 100_000
# Enough to hold a level without events in place, and too little to move anything else.
RIDGE = 0.01


def patient_folds(outcome: Outcome, horizon: float | None, folds: int, seed: int) -> Ints:
    """Each row's fold. A patient's rows stay together, and patients with the event are dealt out evenly."""
    patient = np.unique(outcome.patient, return_inverse=True)[1]
    affected = np.bincount(patient, outcome.state_at(horizon) == CASE) > 0
    shuffled = np.random.default_rng(seed).permutation(len(affected))
    fold = np.empty(len(affected), np.int64)
    fold[shuffled[np.argsort(affected[shuffled], kind="stable")]] = np.arange(len(affected)) % folds
    return fold[patient]


def cross_fitted_risk(
    outcome: Outcome, horizon: float | None, design: Callable[[Ints], Floats], seed: int, folds: int = FOLDS
) -> Floats | None:
    """Logistic, Cox or (with competing events) pseudo-value regression. None if any fold cannot be fitted.

    `design` gives the predictors of some rows, so that a large cohort's are never all in memory. Each fit uses at
    most 100,000 rows, drawn at random.
    """
    fold, risk = patient_folds(outcome, horizon, folds, seed), np.empty(len(outcome))
    drawn = np.random.default_rng(seed).random(len(outcome)) < MOST_ROWS / len(outcome)
    for number in range(fold.max() + 1):
        training, held_out = np.flatnonzero(drawn & (fold != number)), np.flatnonzero(fold == number)
        window = outcome.take(training).at(horizon)
        if not (window.case.any() and window.control.any()):
            return None
        regression = outcome_regression(window, design(training[window.order]))
        fit = regression.fit(window.weight / window.weight.mean(), RIDGE)
        if not fit.converged:
            return None
        intercept, slopes = fit.equation[0], fit.equation[1:]
        for rows in np.array_split(held_out, len(held_out) // MOST_ROWS + 1):
            risk[rows] = inverse_link(intercept + design(rows) @ slopes, outcome.kind)
    return risk
