"""Makes the outcome and follow-up columns of a study that gives dates, or a labelled outcome."""

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.columns import label, level_key, levels_of, relabelled
from ...data.durations import DAYS
from ...data.mapping.follow_up import Calendar, closing_date, dates_of
from ...data.notes import Note
from ...data.roles import code_outcome, unmistakable_event
from ..study.data import EVENT_FROM_DATES, TIME_FROM_DATES, DataSettings

_NO_EVENT = {"alive", "censored", "no", "none", "no event", "survived", "event-free", "absent"}


def with_outcome(study: DataSettings, cohort: Cohort) -> Cohort:
    """Columns that are absent are left for the checks to report."""
    cohort = _with_codes_for_labels(study, cohort)
    for name in study.date_columns():
        if cohort.kinds.get(name, "date") != "date":
            dates = pd.Series(dates_of(name, cohort.column(name), study.date_order))
            counted = cohort.kinds[name] == "number" and bool(dates.count())
            notes = [Note("mapping", "numbers were read as a spreadsheet's dates or as YYYYMMDD", name)]
            cohort = cohort.with_columns({name: dates}, notes if counted else [])
    if study.time != TIME_FROM_DATES or (calendar := calendar_of(study, cohort)) is None:
        return cohort
    if study.event == EVENT_FROM_DATES:
        cohort = cohort.with_columns({study.event: pd.Series(1.0 * ~np.isnat(calendar.event))})
    days = calendar.days(contact_recorded=study.last_contact is not None)
    columns, notes = {}, []
    if study.event in cohort.kinds:
        coding = code_outcome(column := cohort.column(study.event), study)
        # The extract date is no date for an event, and where events have a column of dates, nor is the last contact.
        undated = (coding.status == 1) if study.event_date else np.zeros(cohort.rows, bool)
        undated |= (coding.status > 0) & (study.last_contact is None)
        days[undated & np.isnat(calendar.event)] = np.nan
        if coding.event_value and (late := calendar.after_extract(coding.status > 0)).any():
            rows, levels = levels_of(column)
            texts = np.array([*levels, None, next(iter(coding.undeclared), "0")], dtype=object)
            columns[study.event] = pd.Series(texts[np.where(late, -1, np.where(rows < 0, -2, rows))], dtype="category")
            notes.append(Note("mapping", "events after the extract date count as none", study.event, int(late.sum())))
    columns[TIME_FROM_DATES] = pd.Series(days / DAYS[study.time_unit or "days"])
    return cohort.with_columns(columns, notes)


def calendar_of(study: DataSettings, cohort: Cohort) -> Calendar | None:
    """None without an index date, or when a column of dates is absent."""
    if not study.index_date or any(name not in cohort.kinds for name in study.date_columns()):
        return None
    dates = {name: cohort.column(name).to_numpy() for name in study.date_columns()}
    if day := study.closing_day():
        dates[day] = np.full(cohort.rows, closing_date(day, study.date_order))
    roles = (study.index_date, study.event_date, study.last_contact, study.extract_date)
    return Calendar.of(cohort.rows, *(dates.get(name or "") for name in roles))


def _with_codes_for_labels(study: DataSettings, cohort: Cohort) -> Cohort:
    """The event may be named by its label or by its code. Unnamed, 1 is the event only if the label of 0 agrees."""
    codes = cohort.codes.get(study.event, {})
    named = {level_key(value) for value in (study.event_value, *study.competing_values) if value is not None}
    by_code = {level: code for level, code in codes.items() if level_key(code) in named}
    if codes and study.event_value is None and not unmistakable_event(list(codes)):
        zero = next((level_key(level) for level, code in codes.items() if label(code) == "0"), "")
        if zero in _NO_EVENT:
            by_code = {level: code for level, code in codes.items() if level_key(level) not in named}
    return cohort.with_columns({study.event: relabelled(cohort.column(study.event), by_code)}) if by_code else cohort
