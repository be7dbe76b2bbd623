"""Who was lost to follow-up, and whose follow-up merely ran into the end of the data."""

import numpy as np

from ...validation.arrays import Flags
from ...validation.outcome import LOST
from ..run import Run

# A last contact this near the extract date, as a share of the horizon, is a routine gap between visits.
CONTACT_GAP = 0.1


def censored_before(run: Run, horizon: float) -> tuple[Flags, Flags]:
    """The lost, and the administratively censored. Without index and extract dates, all count as lost."""
    censored, possible = run.outcome.state_at(horizon) == LOST, run.preparation.potential_follow_up
    if possible is None:
        return censored, np.zeros(len(censored), bool)
    cut_off = possible[run.preparation.analysed] - run.outcome.time <= CONTACT_GAP * horizon
    return censored & ~cut_off, censored & cut_off
