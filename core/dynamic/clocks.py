"""Refuses two time columns that can each be read, but are not on one clock."""

import numpy as np
import pandas as pd

from ...data.durations import DAYS
from ...data.errors import InputError
from ...validation.arrays import Floats, Ints
from ..study.study import Study

DAY = 86_400
SHORT_WINDOW_DAYS = 7
"""Over a longer window, the half day that a bare date is out by matters little."""
FEWEST_PATIENTS = 20
SMALL_SHARE = 0.2
"""Above a seventh, which is weeks against days, the nearest two units."""
_SAME_CLOCK = "Give both from the same start and in the same unit."


def refuse_dates_among_clock_times(study: Study, measured_at: Floats, end: Floats) -> None:
    """Both are in seconds. A bare date reads as midnight: its value would be used before it was known, and its event
    would come before that day's measurements."""
    if min(study.horizon_times(), default=np.inf) * DAYS[study.time_unit or "days"] > SHORT_WINDOW_DAYS * (1 + 1e-9):
        return
    for name, own, other, advice in (
        (study.measured_at, measured_at, end, "23:59, so that no value is used early"),
        (study.time, end, measured_at, "12:00, or 23:59 if follow-up may end on its first day"),
    ):
        if _share_with_clock_time(own) == 0 and _share_with_clock_time(other) > 0.5:
            raise InputError(
                f"'{name}' has dates without a time of day, and the other time column has both. Read as midnight, they "
                f"would be up to a day early. Add the times or, if they are not known, one such as {advice}."
            )


def refuse_different_units(study: Study, patient: Ints, measured_at: Floats, end: Floats) -> None:
    """Each argument has one entry for each row."""
    if (measured_at > end).mean() > 0.25:
        raise InputError(
            f"Over a quarter of the times in '{study.measured_at}' come after follow-up ends in '{study.time}'. "
            + _SAME_CLOCK
        )
    # Records that truly stop early, as after the first two days, do not grow with the follow-up.
    last = pd.DataFrame({"record": measured_at, "end": end}).groupby(patient).max().query("end > 0")
    early = last[last["record"] < SMALL_SHARE * last["end"]]
    if len(early) >= max(FEWEST_PATIENTS, 0.99 * len(last)) and early.corr("spearman").iloc[0, 1] > 0.5:
        raise InputError(
            f"Patients' last times in '{study.measured_at}' grow with their follow-up in '{study.time}', but are a "
            "small part of it, as days are of hours. " + _SAME_CLOCK
        )


def _share_with_clock_time(seconds: Floats) -> float:
    known = seconds[~np.isnan(seconds)]
    return float((known % DAY > 0).mean()) if len(known) else np.nan
