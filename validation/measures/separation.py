"""Limits for a ranking that orders every pair the same way, where the usual ones have no width."""

import numpy as np

from ..estimate import NEWCOMBE, Estimate, Z


def auc_variance(auc: float, cases: float, controls: float) -> float:
    """The variance that a true AUC implies (Newcombe 2006), which needs no sample."""
    others = (cases + controls) / 2 - 1
    return auc * (1 - auc) * (1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))) / (cases * controls)


def is_separated(estimate: Estimate) -> bool:
    return estimate.value is not None and round(estimate.value, 12) in (0, 1)


def score_limits(estimate: Estimate, cases: int, controls: int) -> Estimate:
    """For an estimate of 0 or 1: the true values from which it lies within 1.96 of their own standard errors."""
    from scipy.optimize import brentq

    def excess(distance: float) -> float:
        return distance - Z**2 * auc_variance(distance, cases, max(controls, 1)) / distance

    value, reach = float(round(estimate.value or 0)), float(np.asarray(brentq(excess, 1e-15, 1)))
    return Estimate(value, max(value - reach, 0.0), min(value + reach, 1.0), NEWCOMBE, standard_error=reach / Z)
