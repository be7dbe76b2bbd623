"""Follow-up that ends at a horizon, but misses it by rounding or by the length of a year."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...data.durations import SAME_TIME
from ...validation.outcome import Outcome

_ROUNDING = 1e-6
"""A relative error that covers times stored in single precision, as Stata's are by default."""


def on_horizons(outcome: Outcome, horizons: Sequence[float]) -> Outcome:
    """Day 30 written in years stays on a horizon of 30 days. And follow-up that was cut at 365 days reaches one year:
    otherwise the few who were followed for longer would stand for every patient without the event."""
    time = outcome.time
    for horizon in horizons:
        at = np.abs(time - horizon) <= _ROUNDING * horizon
        short = ~at & (outcome.status == 0) & (time < horizon) & (time >= horizon * (1 - SAME_TIME))
        if short.sum() > np.count_nonzero((time > horizon) | (at & (outcome.status == 0))):
            at |= short
        time = np.where(at, horizon, time)
    return replace(outcome, time=time)
