"""Do groups differ in how soon, or how often, the event comes?"""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, sum_by
from ..outcome import Outcome
from .significance import NOTHING_TO_COMPARE, Significance, between_groups, chi_square, untestable


def log_rank(outcome: Outcome, groups: ArrayLike, horizon: float | None = None) -> Significance:
    """The log-rank test with the hypergeometric variance (R's survdiff), on follow-up up to the horizon if given.

    A competing event ends follow-up, so cause-specific hazards are compared. Repeated or weighted rows take the
    robust score variance, summed by patient (Lin and Wei 1989).
    """
    levels, group = np.unique(np.asarray(groups), return_inverse=True)
    event = (outcome.status == 1) & (outcome.time <= (np.inf if horizon is None else horizon))
    if len(levels) < 2 or not event.any():
        return NOTHING_TO_COMPARE
    times = np.unique(outcome.time[event])
    passed = np.searchsorted(times, outcome.time, side="right")
    member = (group[:, None] == np.arange(len(levels))) * outcome.weight[:, None]
    at_risk = np.cumsum(sum_by(passed, member, len(times) + 1)[::-1], axis=0)[::-1][1:]
    events = sum_by(passed, member * event[:, None], len(times) + 1)[1:]
    everyone, ended = at_risk.sum(axis=1), events.sum(axis=1)
    share = at_risk / everyone[:, None]
    score = events.sum(axis=0) - ended @ share
    if outcome.independent:
        spread = ended * (everyone - ended) / np.maximum(everyone - 1, 1)
        variance = np.diag(spread @ share) - (share.T * spread) @ share
    else:
        hazard, share = np.append(0.0, ended / everyone), np.vstack([np.zeros(len(levels)), share])
        expected = share[passed] * event[:, None] - np.cumsum(share * hazard[:, None], axis=0)[passed]
        residuals = member * (event - np.cumsum(hazard)[passed])[:, None] - expected * outcome.weight[:, None]
        by_patient = sum_by(outcome.patient, residuals, outcome.patient.max() + 1)
        variance = by_patient.T @ by_patient
    return between_groups(score, variance)


def risk_trend(outcome: Outcome, horizon: float | None, tiers: Ints) -> Significance:
    """Cochran-Armitage on the risk at the horizon, for tiers numbered in order.

    Each row's outcome is its infinitesimal pseudo-value within its tier, which allows for censoring and is the
    plain 0 or 1 where no one was lost. Repeated or weighted rows take the variance summed by patient.
    """
    values: Floats = np.zeros(len(outcome))
    for tier in np.unique(tiers):
        rows = np.flatnonzero(tiers == tier)
        window = outcome.take(rows).at(horizon)
        if not window.reaches_horizon:
            return untestable("In one tier, no one was followed to the horizon.")
        values[rows[window.order]] = window.derivative(window.case)
    steps, values = (column - np.average(column, weights=outcome.weight) for column in (tiers, values))
    terms = outcome.weight * steps * values
    if outcome.independent:
        return _trend(terms.sum(), (steps @ steps) * (values @ values) / len(outcome))
    return _trend(terms.sum(), np.square(np.bincount(outcome.patient, terms)).sum())


def _trend(score: float, variance: float) -> Significance:
    return chi_square(score**2 / variance, 1) if variance > 1e-12 else NOTHING_TO_COMPARE
