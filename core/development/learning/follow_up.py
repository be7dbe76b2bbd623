"""The outcome as learners see it, and the times at which a developed model gives risks."""

from dataclasses import replace

import numpy as np

from ....validation.arrays import Floats
from ....validation.outcome import Outcome
from ...study.study import Study


def risk_times(study: Study) -> Floats:
    """The horizons, and round steps up to the longest. None of them is a patient's own time."""
    if not (horizons := np.array(study.horizon_times())).size:
        return np.zeros(1)
    amount = study.duration(float(horizons.max())).amount
    steps = 20 if amount != round(amount) or amount > 60 else int(amount) * (4 if amount < 10 else 1)
    grid = np.array([float(f"{horizons.max() * step / steps:.10g}") for step in range(1, steps)])
    return np.union1d(horizons, grid[~np.isclose(grid[:, None], horizons, rtol=2e-3).any(axis=1)])


def learning_outcome(outcome: Outcome, end: float, seed: int) -> Outcome:
    """Follow-up is cut at the longest horizon, so that the model spends nothing on later years.

    A patient with a competing event stays at risk until a time drawn from the censoring curve (Ruan and Gray 2008).
    Any learner then models the subdistribution hazard, and its risks are cumulative incidences.
    """
    if outcome.kind == "binary":
        return outcome
    time = np.minimum(outcome.time, end)
    if outcome.kind == "competing":
        window = outcome.at(end)
        remaining = np.cumsum(window.weight[::-1])[::-1]
        uncensored = np.cumprod(1 - window.lost * window.weight / remaining)
        places = np.flatnonzero(outcome.status[window.order] == 2)
        drawn = uncensored[places] * np.random.default_rng(seed).random(len(places))
        time[window.order[places]] = np.append(window.time, end)[np.searchsorted(-uncensored, -drawn, side="right")]
    status = ((outcome.status == 1) & (outcome.time <= end)).astype(np.int64)
    return replace(outcome, kind="survival", status=status, time=time)
