"""Have the chains settled? Traces are chains by sweeps."""

import numpy as np

from ...validation.arrays import Floats

FALSE_ALARMS = 0.005


def scale_reduction(traces: Floats) -> float | None:
    """The potential scale reduction (Gelman and Rubin 1992) over the later half of chains by sweeps. It is near 1
    once the chains have forgotten where they started."""
    later = traces[:, traces.shape[1] // 2 :]
    if min(later.shape) < 2 or not (within := later.var(axis=1, ddof=1).mean()) > 0:
        return None
    return max(float(np.sqrt(1 - 1 / later.shape[1] + later.mean(axis=1).var(ddof=1) / within)), 1.0)


def is_drifting(traces: Floats, columns: int = 1) -> bool:
    """Whether the chains still move the same way over their later half: a t test of their slopes, one of `columns`.

    Only the last sweep is kept, so slow mixing does no harm once the start is forgotten, and a trend does.
    """
    from scipy.special import stdtr

    later = traces[:, (traces.shape[1] - 1) // 2 :]
    slopes = later @ (np.arange(later.shape[1]) - (later.shape[1] - 1) / 2)
    if len(slopes) < 2 or not (spread := slopes.std(ddof=1)) > 1e-9 * np.abs(later).max():
        return False
    return bool(
        2 * stdtr(len(slopes) - 1, -abs(slopes.mean()) / spread * np.sqrt(len(slopes))) < FALSE_ALARMS / columns
    )
