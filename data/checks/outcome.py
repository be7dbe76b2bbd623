"""Is the outcome coded as declared, and is there enough of it at each horizon?"""

import re
from collections.abc import Iterator

import numpy as np

from ...validation.outcome import CASE, EVENT_FREE, LOST, Outcome
from ..columns import level_key, numbers_of
from ..durations import Duration
from ..errors import quoted
from ..roles import Coding
from .check import Check, Inspection, NotApplicable, Problem, Skipped

FEW_EVENTS = 100
FEW_AT_RISK = 20
_NO_EVENT = {"alive", "living", "survived", "survivor", "censored", "no event", "event-free", "none"}
_MOST_CODES_SHOWN = 10


def _coding(study: Inspection) -> Coding:
    if study.coding is None:
        raise Skipped
    return study.coding


def _analysed(study: Inspection) -> Outcome:
    if study.analysed is None or not len(study.analysed):
        raise Skipped
    return study.analysed


def _time(study: Inspection) -> str:
    if study.roles.time is None:
        raise NotApplicable
    if study.roles.time not in study.cohort.kinds:
        raise Skipped
    return study.roles.time


def _within(study: Inspection, horizon: float | None) -> str:
    return f" within {Duration(horizon, study.roles.time_unit)}" if horizon and study.roles.time_unit else ""


def _totals_hint(coding: Coding) -> str:
    """Beside 0 and 1, a 27 or a 0.31 is more likely a sum or a mean than a code."""
    odd = any(re.fullmatch(r"\d*\.\d+|[3-8]|\d\d+", code) for code in coding.codes)
    return " If rows of totals or averages lie among the patients, remove them." * (odd and coding.codes[0] == "0")


def _outcome_coding(study: Inspection) -> Iterator[Problem]:
    coding, name = _coding(study), study.roles.event
    if len(coding.codes) > _MOST_CODES_SHOWN and (coding.event_value is None or len(coding.undeclared) > 1):
        fix = f"Choose the column that says whether it happened.{_totals_hint(coding)}"
        message = f"'{name}' has {len(coding.codes):,} different values, so it does not look like an outcome."
        yield Problem(message, "Events cannot be counted.", fix, name)
    elif coding.event_value is None:
        fix = f"Name it with --event-value.{_totals_hint(coding)}"
        message = f"'{name}' is coded {quoted(coding.codes)}, and which code is the event was not declared."
        yield Problem(message, "A guess could turn every result upside down.", fix, name)
    elif len(coding.undeclared) > 1:
        column = study.cohort.column(name)
        declared = column[coding.status > 0].unique().tolist()
        yield Problem(
            f"'{name}' has the undeclared codes {quoted(coding.undeclared)}, and only one can mean 'no event'.",
            "A death or an unknown outcome would be counted as event-free.",
            f"Declare competing events with --competing-value, and leave unknown outcomes blank.{_totals_hint(coding)}",
            name,
            study.expect.not_among(column, declared) if declared else int(column.count()),
        )
    elif coding.event_value.casefold() in _NO_EVENT:
        message = f"The event is '{coding.event_value}' in '{name}', which usually means that it did not happen."
        yield Problem(message, "If so, every result is wrong.", "Check --event-value.", name, mild=True)


def _unused_codes(study: Inspection) -> Iterator[Problem]:
    if not study.roles.competing_values:
        raise NotApplicable
    found = set(map(level_key, _coding(study).codes))
    if unused := [code for code in study.roles.competing_values if level_key(code) not in found]:
        message = f"No row of '{study.roles.event}' has the competing code {quoted(unused)}."
        consequence = "If it is mistyped, competing events are being read as something else."
        yield Problem(message, consequence, "Check the code against the file.", study.roles.event)


def _follow_up_values(study: Inspection) -> Iterator[Problem]:
    name = _time(study)
    column = study.cohort.column(name)
    times = numbers_of(column)
    if count := int((np.isnan(times) & column.notna()).sum()):
        message = f"Follow-up in '{name}' holds values that are not numbers."
        yield Problem(
            message, "They cannot be placed in time.", "Give the time from the start as a number.", name, count
        )
    if count := study.expect.outside(times, 0, None):
        consequence = "An outcome before the prediction cannot test it."
        fix = "Correct the dates behind them, or leave those rows out by an eligibility rule."
        yield Problem(f"Follow-up in '{name}' is negative.", consequence, fix, name, count)


def _no_rows(study: Inspection) -> Iterator[Problem]:
    if study.analysed is None:
        raise Skipped
    if not len(study.analysed):
        message = "No row has both an outcome and a prediction."
        yield Problem(message, "There is nothing to validate.", "Fill in the missing values, or choose other columns.")


def _no_events(study: Inspection) -> Iterator[Problem]:
    outcome, coding, name = _analysed(study), _coding(study), study.roles.event
    for horizon in study.horizons or (None,):
        cases = outcome.state_at(horizon) == CASE
        if not cases.any():
            message = f"No patient has the event ('{name}' = {coding.event_value}){_within(study, horizon)}."
            fix = "Check --event-value" + (
                ", the horizon and the time unit." if horizon else " and the outcome column."
            )
            yield Problem(message, "A model cannot be judged without events.", fix, name)
        elif cases.all() and horizon is None:
            fix = "Give patients without the event a code of their own: a blank means unknown."
            yield Problem(
                f"Every patient has the event in '{name}'.", "There is no one to compare them with.", fix, name
            )


def _horizon_beyond_follow_up(study: Inspection) -> Iterator[Problem]:
    name, longest = _time(study), _analysed(study).time.max()
    for horizon in study.horizons:
        if horizon > longest and study.roles.time_unit:
            yield Problem(
                f"The horizon of {Duration(horizon, study.roles.time_unit)} is beyond all follow-up in '{name}', "
                f"which ends at about {Duration(float(f'{longest:.2g}'), study.roles.time_unit)}.",
                "No one's outcome is known that late.",
                "Choose an earlier horizon, or check the time unit.",
                name,
            )


def _few_events(study: Inspection) -> Iterator[Problem]:
    for horizon in study.horizons or (None,):
        state = _analysed(study).state_at(horizon)
        for who, rows in (
            ("had the event", state == CASE),
            ("were free of the event", (state != CASE) & (state != LOST)),
        ):
            if 0 < (count := int(rows.sum())) < FEW_EVENTS:
                message = f"Fewer than {FEW_EVENTS} patients {who}{_within(study, horizon)}."
                fix = "Read the limits rather than the estimates, and add patients if you can."
                yield Problem(message, "The results are imprecise.", fix, study.roles.event, count)


def _few_at_risk(study: Inspection) -> Iterator[Problem]:
    name = _time(study)
    for horizon in study.horizons:
        state = _analysed(study).state_at(horizon)
        followed, lost = int((state == EVENT_FREE).sum()), int((state == LOST).sum())
        if lost and 0 < followed < max(FEW_AT_RISK, lost / 10):
            message = f"Few patients were followed to the end, with no event{_within(study, horizon)}."
            yield Problem(
                message, "Each of them stands for many who were lost.", "Try an earlier horizon.", name, followed
            )


CHECKS = (
    Check("outcome_coding", "stop", "Every outcome code is accounted for", _outcome_coding, final=True),
    Check("unused_code", "warning", "Declared competing codes occur", _unused_codes),
    Check("follow_up_values", "stop", "Follow-up times are numbers, none negative", _follow_up_values),
    Check("no_rows", "stop", "Some rows can be analysed", _no_rows, final=True),
    Check("no_events", "stop", "There are patients with and without the event", _no_events, final=True),
    Check("horizon_beyond_follow_up", "stop", "Follow-up reaches each horizon", _horizon_beyond_follow_up, final=True),
    Check("few_events", "warning", "There are at least 100 patients with and without the event", _few_events),
    Check("few_at_risk", "warning", "Enough patients were followed to each horizon", _few_at_risk),
)
