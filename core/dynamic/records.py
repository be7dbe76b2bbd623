"""Reads a long table as patients' records on one clock, refusing what would make times or outcomes wrong."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.checks.catalogue import refuse_if_stopped, run_checks
from ...data.checks.check import Inspection
from ...data.cohort import Cohort
from ...data.columns import level_key, levels_of, numbers_of
from ...data.durations import DAYS
from ...data.errors import InputError, nearest, quoted
from ...data.landmarks import History, per_patient
from ...data.roles import Coding, code_outcome
from ...validation.arrays import Floats, Ints
from ..intake.outcomes import with_outcome
from ..study.data import DataSettings
from ..study.study import Study
from .clocks import DAY, refuse_dates_among_clock_times, refuse_different_units


@dataclass(frozen=True)
class Records:
    """The usable `rows` of the file, with each one's patient (a place in `identifiers`), time, outcome and end."""

    rows: Ints
    patient: Ints
    identifiers: list[str]
    measured_at: Floats
    status: Ints
    end: Floats
    supplied_patients: int
    undated_rows: int

    def history(self, values: pd.DataFrame) -> History:
        """`values` has a row for every row of the file."""
        return History.of(self.patient, self.measured_at, values.iloc[self.rows], self.status, self.end)


def read_records(study: Study, cohort: Cohort, others: Iterable[str] = ()) -> Records:
    """`others` are further columns that must be there."""
    if not (study.id and study.time and study.measured_at):
        raise InputError(
            "Repeated measurements need the patient, each row's time and the follow-up. "
            "Give --id, --measured-at and --time."
        )
    if study.measured_at in (study.time, study.id, study.event):
        raise InputError(f"'{study.measured_at}' cannot also say when a row was measured. Choose another column.")
    for name in (*study.date_columns(), study.id, study.event, study.time, study.measured_at, study.start, *others):
        if name and name not in cohort.kinds:
            raise InputError(f"The cohort has no column '{name}'. {nearest(name, cohort.kinds)}")
    codes, identifiers = levels_of(cohort.column(study.id))
    if (codes < 0).any():
        raise InputError(f"Some rows have no patient in '{study.id}'. Fill it in on every row, or remove those rows.")
    if len(set(map(level_key, identifiers))) < len(identifiers):
        raise InputError(f"Some values of '{study.id}' differ only in case or spaces. Spell each patient one way.")
    measured_at, end = _clock(study, cohort, codes)
    status = _status(study, cohort)
    final, end = (
        per_patient(codes, np.where(status < 0, np.nan, status), "outcome"),
        per_patient(codes, end, "follow-up time"),
    )
    if (end < 0).any():
        raise InputError(f"Follow-up in '{study.time}' ends before it starts for some patients. Correct those rows.")
    _refuse_selective_gaps(study, final, end)
    rows = np.flatnonzero(~np.isnan(final + end)[codes] & ~np.isnan(measured_at))
    if not len(rows):
        raise InputError(f"No row has all of '{study.measured_at}', '{study.event}' and '{study.time}'. Check them.")
    kept, patient = np.unique(codes[rows], return_inverse=True)
    refuse_different_units(study, patient, measured_at[rows], end[codes[rows]])
    return Records(
        rows=rows,
        patient=patient,
        identifiers=[identifiers[code] for code in kept],
        measured_at=measured_at[rows],
        status=final[codes[rows]].astype(np.int64),
        end=end[codes[rows]],
        supplied_patients=len(identifiers),
        undated_rows=int(np.isnan(measured_at).sum()),
    )


def _refuse_selective_gaps(study: Study, final: Floats, end: Floats) -> None:
    """The usual checks of who would be left out, on one row for each patient."""
    status = np.nan_to_num(final, nan=-1).astype(np.int64)
    patients = Cohort.of("patients", pd.DataFrame({study.time: end}))
    inspection = Inspection(patients, study, coding=Coding(status, "1", [], []))
    refuse_if_stopped(run_checks(inspection, study.overrides, only=["blank_outcome", "selective_follow_up"]))


def other_code(cohort: Cohort, roles: DataSettings) -> str | None:
    """The outcome code whose meaning is still to be given, if there is one."""
    cohort = with_outcome(roles, cohort)
    undeclared = code_outcome(cohort.column(roles.event), roles).undeclared
    return undeclared[0] if len(undeclared) == 1 and not roles.competing_values else None


def _status(study: Study, cohort: Cohort) -> Ints:
    """Discharge taken for censoring would overstate every observed risk, so the other code's meaning is asked for."""
    coding = code_outcome(cohort.column(study.event), study)
    if coding.event_value is None:
        raise InputError(f"Say which code of '{study.event}' is the event, with --event-value: {quoted(coding.codes)}.")
    declared = [coding.event_value, *study.competing_values]
    if absent := [code for code in declared if level_key(code) not in map(level_key, coding.codes)]:
        raise InputError(f"No patient has the code {quoted(absent)} in '{study.event}'. It has {quoted(coding.codes)}.")
    censored = level_key(study.censored_value or "")
    if censored in map(level_key, declared):
        raise InputError(f"'{study.censored_value}' cannot be both censored and an event. Remove one.")
    if len(coding.undeclared) > 1:
        raise InputError(
            f"'{study.event}' has the codes {quoted(coding.undeclared)}, and only one can mean censored. Name those "
            "that rule the event out, such as discharge alive, with --competing-value, and leave unknown ones blank."
        )
    if coding.undeclared and not study.competing_values and level_key(code := coding.undeclared[0]) != censored:
        raise InputError(
            f"Say what '{code}' in '{study.event}' means. If it rules the event out, as discharge alive does for death "
            f"in hospital, give --competing-value {code}. If those patients were still at risk when follow-up ended, "
            f"give --censored-value {code}."
        )
    return coding.status


def _clock(study: Study, cohort: Cohort, patient: Ints) -> tuple[Floats, Floats]:
    """When each row was measured and when follow-up ended, from the patient's start, in the study's unit."""
    assert study.measured_at and study.time and study.time_unit
    names, unit_days = (study.measured_at, study.time), DAYS[study.time_unit]
    dated = [cohort.kinds[name] == "date" for name in names]
    if study.start and not (cohort.kinds[study.start] == "date" and any(dated)):
        raise InputError(f"--start is for dates, and '{study.start}' or both time columns hold none. Leave it out.")
    origin = study.start or study.index_date
    if any(dated) and not all(dated) and not origin:
        raise InputError(
            f"One of '{names[0]}' and '{names[1]}' holds dates and the other does not. Name the column with the date "
            "that time runs from, such as admission, with --start."
        )
    times = [
        _seconds(cohort, name) if is_date else _numbers(cohort, name)
        for name, is_date in zip(names, dated, strict=True)
    ]
    if all(dated):
        refuse_dates_among_clock_times(study, *times)
    if any(dated):
        if origin:
            start = per_patient(patient, _seconds(cohort, origin), "start date")[patient]
        else:
            start = pd.Series(times[0]).groupby(patient).transform("min").to_numpy()
        times = [(t - start) / DAY / unit_days if is_date else t for t, is_date in zip(times, dated, strict=True)]
    return times[0], times[1]


def _seconds(cohort: Cohort, name: str) -> Floats:
    return (cohort.column(name) - pd.Timestamp(0)).dt.total_seconds().to_numpy()


def _numbers(cohort: Cohort, name: str) -> Floats:
    values = numbers_of(cohort.column(name))
    if unclear := [note.text for note in cohort.notes if (note.kind, note.column) == ("ambiguous", name)]:
        raise InputError(f"'{name}': {unclear[0]}. Say which with --date-order or --decimal.")
    if (np.isnan(values) & cohort.column(name).notna()).any():
        raise InputError(f"'{name}' holds text. Give times as plain numbers, or as dates like 2024-03-01 14:30.")
    return values
