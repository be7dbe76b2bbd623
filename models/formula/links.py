"""From linear predictors to risks. Each function gives rows by times."""

from collections.abc import Mapping

import numpy as np

from ...validation.arrays import Floats, ratio


def proportional_risk(score: Floats, cumulative_hazard: Floats) -> Floats:
    """1 - exp(-H0(t) exp(score)): a Cox model's risk, or a Fine-Gray model's cumulative incidence."""
    with np.errstate(over="ignore"):
        risk = np.multiply.outer(-cumulative_hazard, np.exp(np.minimum(score, 700)))
    # Laid out time by time, which is how risks are read.
    return np.negative(np.expm1(risk, out=risk), out=risk).T


def step_at(times: Floats, values: Floats, wanted: Floats) -> Floats:
    """A right-continuous step function that starts at 0."""
    return np.append(0.0, values)[np.searchsorted(times, wanted, side="right")]


def accelerated_risk(log_time: Floats, times: Floats, distribution: str, scale: float) -> Floats:
    """P(T <= t) where log T = log_time + scale * error, as R's survreg has it."""
    from scipy.special import expit, ndtr

    error = (np.log(times) - log_time[:, None]) / scale
    if distribution == "weibull":
        return -np.expm1(-np.exp(np.minimum(error, 700)))
    return ndtr(error) if distribution == "lognormal" else expit(error)


def cumulative_incidence(scores: Floats, cumulative_hazards: Floats, steps: list[int]) -> Floats:
    """The first cause's incidence after each number of steps, from rows by causes and causes by steps.

    In a step, those still free of any event leave with probability 1 - exp(-the summed hazards), shared between the
    causes as their hazards are. This is the matrix exponential of R's multi-state survfit, and cannot exceed 1.
    """
    relative = np.exp(np.minimum(scores, 300))
    rises = np.diff(cumulative_hazards, axis=1, prepend=0.0)
    free, incidence = np.ones(len(scores)), 0 * relative.sum(axis=1)
    found = {0: incidence}
    for step in range(max(steps, default=0)):
        total = relative @ rises[:, step]
        leaving = free * -np.expm1(-total)
        incidence = incidence + leaving * np.nan_to_num(ratio(relative[:, 0] * rises[0, step], total))
        free = free - leaving
        if step + 1 in steps:
            found[step + 1] = incidence
    return np.column_stack([found[step] for step in steps])


def tabled_risk(score: Floats, table: Mapping[float, float]) -> Floats:
    """One column. A score below the table has no risk; sums such as 0.1 + 0.7 count as the 0.8 that was meant."""
    starts = sorted(table)
    risks = np.array([np.nan, *(table[start] for start in starts)])
    return np.where(np.isnan(score), np.nan, risks[np.searchsorted(starts, score + 1e-9, side="right")])[:, None]
