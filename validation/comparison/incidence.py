"""Gray's (1988) test that groups share one cumulative incidence of the event, with competing events."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..outcome import Outcome
from .significance import NOTHING_TO_COMPARE, Significance, between_groups, untestable


def gray_test(outcome: Outcome, groups: ArrayLike, horizon: float | None = None) -> Significance:
    """As R's cmprsk::cuminc with rho = 0, on follow-up up to the horizon if given. Arrays are times by groups."""
    if not outcome.independent:
        return untestable("Gray's test is not made when rows repeat or carry weights.")
    levels, group = np.unique(np.asarray(groups), return_inverse=True)
    status = np.where(outcome.time <= (np.inf if horizon is None else horizon), outcome.status, 0)
    if len(levels) < 2 or not (status == 1).any():
        return NOTHING_TO_COMPARE
    times = np.unique(outcome.time[status > 0])
    cell, size = (
        np.searchsorted(times, outcome.time, side="right") * len(levels) + group,
        (len(times) + 1) * len(levels),
    )
    leaving, events, others = (
        np.bincount(cell[rows], minlength=size).reshape(-1, len(levels))[1:]
        for rows in (slice(None), status == 1, status == 2)
    )
    at_risk = np.cumsum(leaving[::-1], axis=0)[::-1]
    free = np.cumprod(1 - _over(events + others, at_risk), axis=0)
    free_before = np.vstack([np.ones(len(levels)), free[:-1]])
    followed, steps = _over(at_risk, free_before), free_before * _over(events, at_risk)
    risk_set, ended = followed * (1 - np.cumsum(steps, axis=0) + steps), events.sum(axis=1)
    score = events.sum(axis=0) - _over(ended, risk_set.sum(axis=1)) @ risk_set

    everyone = followed.sum(axis=1)
    common = ended / everyone
    spared = 1 - np.cumsum(common)
    variance = np.zeros((len(levels), len(levels)))
    for own in range(len(levels)):
        direct = followed * ((np.arange(len(levels)) == own) - (followed[:, own] / everyone)[:, None])
        built_up = np.cumsum(direct * _over(common, spared + common)[:, None], axis=0)
        later, odds = built_up[-1] - built_up, _over(spared, free[:, own])[:, None]
        for effect, mass, count, among in (
            (direct + (1 - odds) * later, common, ended, everyone * free_before[:, own]),
            (odds * later, _over(others[:, own], followed[:, own]), others[:, own], at_risk[:, own]),
        ):
            ties = 1 - _over(np.maximum(count - 1, 0), among - 1)
            variance += (effect.T * ties * _over(mass, followed[:, own])) @ effect
    return between_groups(score, variance)


def _over(top: Floats, bottom: Floats) -> Floats:
    """A group that has run out of patients adds nothing."""
    return np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom > 0)
