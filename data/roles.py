"""Which columns hold the patient, the outcome and the follow-up, and how the outcome is coded."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ..validation.arrays import Ints
from .cohort import Cohort
from .columns import YES_NO, level_key, levels_of
from .durations import DAYS, TimeUnit
from .specifications import Specification

PATIENT_ID = {"id", "pid", "mrn", "patientid", "patid", "subjectid", "subjid", "usubjid", "personid"}
_ID_WORDS = PATIENT_ID | {"ssn", "nhs", "identifier", "rownames", "studyid"}
_EVENT_WORDS = {"event", "death", "died", "dead", "status", "outcome", "mortality", "recurrence", "readmitted"}
_TIME_WORDS = {"time", "futime", "followup", "fu", "duration", *DAYS}
_SHORT_UNITS = {"yrs": "years", "yr": "years", "mths": "months", "hrs": "hours"}
_START_WORDS = {"index", "baseline", "start", "entry", "diagnosis"}
_DATE_WORDS = {
    "index_date": _START_WORDS | {"admission", "admit", "admitted", "enrolled", "enrolment"},
    "event_date": _EVENT_WORDS,
    "last_contact": {"last", "contact", "seen", "end", "censor"},
    "extract_date": {"extract", "extraction", "export"},
}


class Roles(Specification):
    id: str | None = Field(default=None, description="The column that identifies a patient.")
    event: str = Field(description="The column that holds the outcome.")
    event_value: str | None = Field(
        default=None, description="The code for the event; optional for 0/1, true/false, yes/no."
    )
    competing_values: tuple[str, ...] = Field(
        default=(), description="Codes for events that rule out the event of interest."
    )
    time: str | None = Field(
        default=None, description="The column with the time to the event or to the end of follow-up."
    )
    time_unit: TimeUnit | None = Field(default=None, description="The unit of that column.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.time is not None and self.time_unit is None:
            raise ValueError(
                f"follow-up in '{self.time}' needs its unit; give --time-unit hours, days, months or years"
            )
        if self.time == self.event:
            raise ValueError(f"'{self.event}' cannot be both the outcome and the follow-up time; choose two columns")
        if self.event_value is not None and level_key(self.event_value) in map(level_key, self.competing_values):
            raise ValueError(f"'{self.event_value}' cannot be both the event and a competing event; remove one")
        return self


@dataclass(frozen=True)
class Coding:
    """`status` is 1 for the event, 2 for a competing event, -1 where missing, and 0 for any undeclared code."""

    status: Ints
    event_value: str | None
    codes: list[str]
    undeclared: list[str]


def unmistakable_event(codes: list[str]) -> str | None:
    """The code that plainly means 'it happened', when the column is 0/1, true/false or yes/no."""
    keys = set(map(level_key, codes))
    return next((yes for yes, no in YES_NO.items() if keys <= {yes, no}), None)


def code_outcome(column: pd.Series, roles: Roles) -> Coding:
    """Account for every code in the outcome column."""
    rows, codes = levels_of(column)
    meaning = {level_key(value): 2 for value in roles.competing_values}
    event = roles.event_value or unmistakable_event([code for code in codes if level_key(code) not in meaning])
    if event is not None and level_key(event) in meaning:
        event = None
    if event is not None:
        meaning[level_key(event)] = 1
    status = np.array([*(meaning.get(level_key(code), 0) for code in codes), -1])[rows]
    undeclared = {level_key(code): code for code in codes if level_key(code) not in meaning}
    return Coding(status, event, codes, list(undeclared.values()))


def words_of(name: str) -> list[str]:
    """The words in a column name such as 'followUp_days'."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def looks_like_identifier(name: str, column: pd.Series) -> bool:
    """Named like an identifier, or whole numbers that (nearly) never repeat. Such columns stay out of reports."""
    if _ID_WORDS.intersection(words_of(name)):
        return True
    values = column.iloc[:100_000].dropna().to_numpy()[:5000] if column.dtype.kind == "f" else np.empty(0)
    whole = len(values) > 0 and bool((values == np.round(values)).all())
    return whole and (values.min() >= 100_000 or len(np.unique(values)) == len(values) >= 50)


def named_like_an_outcome(name: str) -> bool:
    """Like 'died_30d' or 'time_to_death', and unlike 'smoking_status' or 'prothrombin_time'."""
    words = {word for word in words_of(name) if not word[0].isdigit()}
    telling = _EVENT_WORDS | {"time", "futime", "followup", "follow", "days"}
    return bool(words & telling) and words <= telling | _TIME_WORDS | {"to", "of", "up", "cause", "day", "year"}


def propose_roles(cohort: Cohort) -> dict[str, str | None]:
    """Likely roles from the column names, for the user to confirm."""

    def first(words: set[str], suits: list[str]) -> str | None:
        return next((name for name in suits if words.intersection(words_of(name))), None)

    names = list(cohort.kinds)
    named = [name for name in names if _EVENT_WORDS & set(words_of(name)) and cohort.kinds[name] != "date"]
    event = first(_EVENT_WORDS, [name for name in named if cohort.column(name).nunique() <= 6])
    numbers = [
        name for name in names if cohort.kinds[name] == "number" and name != event and "age" not in words_of(name)
    ]
    time = first(_TIME_WORDS, numbers)
    spelled = [_SHORT_UNITS.get(word, word) for word in words_of(time or "")]
    unit = next((unit for unit in DAYS if unit in spelled), None)
    dates = [name for name in names if cohort.kinds[name] == "date"]
    roles = {"id": first(_ID_WORDS, names), "event": event, "time": time, "time_unit": unit}
    return roles | {role: first(words, dates) for role, words in _DATE_WORDS.items()}
