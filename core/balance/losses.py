"""Who was lost to follow-up, and whose follow-up merely ran into the end of the data."""

import numpy as np
import pandas as pd

from ...data.durations import DAYS
from ...validation.arrays import Flags
from ...validation.outcome import LOST
from ..run import Run

# A last contact this near the extract date, as a share of the horizon, is a routine gap between visits.
CONTACT_GAP = 0.1


def censored_before(run: Run, horizon: float) -> tuple[Flags, Flags]:
    """The lost, and the administratively censored. Without index and extract dates, all count as lost."""
    study, censored = run.study, run.outcome.state_at(horizon) == LOST
    if not (study.index_date and study.extract_date and study.time_unit):
        return censored, np.zeros(len(censored), bool)
    closing = pd.Timestamp(day) if (day := study.closing_day()) else run.cohort.column(study.extract_date)
    possible = ((closing - run.cohort.column(study.index_date)) / pd.Timedelta(days=1)).to_numpy()
    cut_off = possible / DAYS[study.time_unit] - run.outcome.time <= CONTACT_GAP * horizon
    return censored & ~cut_off, censored & cut_off
