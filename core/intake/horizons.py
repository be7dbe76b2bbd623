"""Follow-up that ends at a horizon, but misses it by rounding or by the length of a year."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...data.durations import ROUNDING, SAME_TIME
from ...validation.arrays import Floats
from ...validation.outcome import Outcome


def on_horizons(outcome: Outcome, horizons: Sequence[float], start: Floats | float = 0.0) -> Outcome:
    """Day 30 written in years stays on a horizon of 30 days. And follow-up that was cut at 365 days reaches one year:
    otherwise the few who were followed for longer would stand for every patient without the event.

    Times that were counted from a later `start`, such as a landmark, carry its rounding too."""
    time = outcome.time
    for horizon in horizons:
        at = np.abs(time - horizon) <= ROUNDING * (start + horizon)
        short = ~at & (outcome.status == 0) & (time < horizon) & (time >= horizon * (1 - SAME_TIME))
        if short.sum() > np.count_nonzero((time > horizon) | (at & (outcome.status == 0))):
            at |= short
        time = np.where(at, horizon, time)
    return replace(outcome, time=time)
