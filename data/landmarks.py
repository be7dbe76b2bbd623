"""Turns repeated measurements into one row per patient and landmark, holding only what was known by then.

Landmarking: van Houwelingen 2007, Scandinavian Journal of Statistics 34:70-85.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..validation.arrays import Flags, Floats, Ints
from ..validation.outcome import LOST, Outcome
from .durations import ROUNDING
from .errors import InputError, quoted

MOST_LANDMARKS = 2_000
MOST_ROWS = 5_000_000
# Times are rounded, so that floating-point dust cannot move a measurement or an event across a landmark or window.
_PLACES = 10


@dataclass(frozen=True)
class History:
    """Measurements sorted by patient and time. Patients are numbered from 0; `outcome` has one row for each."""

    patient: Ints
    measured_at: Floats
    values: pd.DataFrame
    outcome: Outcome

    @classmethod
    def of(cls, patient: Ints, measured_at: Floats, values: pd.DataFrame, status: Ints, end: Floats) -> "History":
        """Every argument has one entry per row of the long table. `status` (0, 1 or 2 for a competing event; -1
        where blank) and `end` (on the clock of `measured_at`) may be given on any or all of a patient's rows, and
        every patient needs both. Patients are renumbered in the order of their given numbers."""
        patient = np.unique(patient, return_inverse=True)[1]
        final = per_patient(patient, np.where(status < 0, np.nan, status), "outcome")
        ended = per_patient(patient, end, "follow-up time")
        if np.isnan(final).any() or np.isnan(ended).any() or np.isnan(measured_at).any():
            raise InputError("Every patient needs an outcome and a follow-up time, and every row its time.")
        measured_at, ended = np.round(measured_at, _PLACES), np.round(ended, _PLACES)
        order = np.lexsort((measured_at, patient))
        history = cls(
            patient[order], measured_at[order], values.iloc[order].reset_index(drop=True), Outcome.of(final, ended)
        )
        history._refuse_contradictions()
        return history

    def _refuse_contradictions(self) -> None:
        """Two values for one moment would make the result depend on the order of the file's rows."""
        again = (np.diff(self.patient) == 0) & (np.diff(self.measured_at) == 0)
        if not again.any():
            return
        distinct = self.values.groupby(np.append(0, np.cumsum(~again))).nunique().max()
        if columns := [name for name, count in distinct.items() if count > 1]:
            raise InputError(
                f"Some patients have two different values of {quoted(columns)} at the same time. Keep one of each, "
                "or give the times more finely, such as in hours."
            )


@dataclass(frozen=True)
class LandmarkTable:
    """One row for each patient still followed at each landmark, sorted by patient and landmark.

    The clock of `outcome` restarts at the landmark, and its `patient` keeps a patient's rows together. `measured`
    is false where a value is a default, or still missing, because nothing had been measured yet.
    """

    landmark: Floats
    inputs: pd.DataFrame
    measured: pd.DataFrame
    outcome: Outcome

    def __len__(self) -> int:
        return len(self.landmark)

    def take(self, rows: Ints | Flags) -> "LandmarkTable":
        inputs, measured = (frame.iloc[rows].reset_index(drop=True) for frame in (self.inputs, self.measured))
        return LandmarkTable(self.landmark[rows], inputs, measured, self.outcome.take(rows))

    def has_full_window(self, window: float) -> Flags:
        """False for every row of a landmark at which the last patient is lost before the window ends.

        Nothing is known of the rest of such a window. Pooled with other landmarks, it would borrow their risks."""
        time, lost = pd.Series(self.outcome.time), self.outcome.state_at(window) == LOST
        longest, longest_lost = (t.groupby(self.landmark).transform("max") for t in (time, time.where(lost, 0)))
        return (longest_lost < longest).to_numpy()


def per_patient(patient: Ints, values: Floats, what: str) -> Floats:
    """The one value that each patient's rows give, or NaN if all are blank."""
    grouped = pd.Series(values).groupby(patient)
    lowest, highest = grouped.min().to_numpy(), grouped.max().to_numpy()
    if (lowest < highest).any():
        raise InputError(
            f"The {what} differs between the rows of one patient. Give each patient's final {what} on all of their "
            "rows, or on one row with the others blank."
        )
    return lowest


def regular_landmarks(history: History, step: float) -> Floats:
    """0, step, 2 step and so on, for as long as anyone is followed."""
    count = math.ceil(float(history.outcome.time.max(initial=0)) / step)
    if count > MOST_LANDMARKS:
        raise InputError(
            f"That step gives {count:,} landmarks, and the limit is {MOST_LANDMARKS:,}. Take a longer one."
        )
    return np.array([float(f"{place * step:.15g}") for place in range(max(count, 1))])


def landmark_table(
    history: History, landmarks: Sequence[float] | Floats, defaults: Mapping[str, float | str | None] | None = None
) -> LandmarkTable:
    """Each value is the last one measured at or before the landmark, else its default, else missing.

    A patient has a row from their first record until just before their follow-up ends. Defaults must come from
    outside these patients' futures: the model's stored medians and modes, or those of training rows.
    """
    times = np.unique(np.round(np.asarray(landmarks, dtype=float), _PLACES))
    patients = np.arange(len(history.outcome))
    starts = np.searchsorted(history.patient, patients)
    # A record or an end of follow-up that is past a landmark only by rounding is on it.
    reach = times * (1 + ROUNDING)
    first = np.searchsorted(reach, history.measured_at[starts], side="left")
    counts = np.maximum(np.searchsorted(reach, history.outcome.time, side="left") - first, 0)
    if counts.sum() > MOST_ROWS:
        raise InputError(
            f"These landmarks give {counts.sum():,} predictions, and the limit is {MOST_ROWS:,}. Take fewer landmarks."
        )
    patient = np.repeat(patients, counts)
    place = np.arange(len(patient)) - np.repeat(np.cumsum(counts) - counts - first, counts)
    known_from = history.patient * (len(times) + 1) + np.searchsorted(reach, history.measured_at, side="left")
    latest = np.searchsorted(known_from, patient * (len(times) + 1) + place, side="right") - 1
    carried = history.values.groupby(history.patient).ffill().iloc[latest].reset_index(drop=True)
    given = {name: value for name, value in (defaults or {}).items() if value is not None and name in carried}
    remaining = np.maximum(np.round(history.outcome.time[patient] - times[place], _PLACES - 1), 10.0**-_PLACES)
    outcome = Outcome(
        history.outcome.kind, history.outcome.status[patient], remaining, patient, np.ones(len(patient)), False
    )
    return LandmarkTable(times[place], carried.fillna(given), carried.notna(), outcome)
