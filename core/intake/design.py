"""The outcome as the study's design requires: controls weighted up, and events placed between two visits."""

from dataclasses import replace

import numpy as np

from ...data.cohort import Cohort
from ...data.columns import numbers_of
from ...data.errors import InputError, nearest
from ...validation.arrays import Flags
from ...validation.outcome import Outcome
from ...validation.weights.sampling import control_fraction_for, rows_of_cases, with_controls_weighted
from ..study.study import Study

_SHARE_OF_INTERVAL = {"start": 0.0, "midpoint": 0.5, "end": 1.0}


def as_designed(study: Study, cohort: Cohort, kept: Flags, outcome: Outcome) -> Outcome:
    """`outcome` holds the cohort's `kept` rows."""
    if study.last_event_free is not None:
        outcome = _placed_in_interval(study, study.last_event_free, cohort, kept, outcome)
    if study.prevalence is not None or study.control_fraction is not None:
        outcome = _case_control(study, outcome)
    return outcome


def require_column(cohort: Cohort, name: str, option: str) -> None:
    if name not in cohort.kinds:
        raise InputError(f"{option} names '{name}', which is not a column. {nearest(name, cohort.kinds)}")


def _placed_in_interval(study: Study, column: str, cohort: Cohort, kept: Flags, outcome: Outcome) -> Outcome:
    """An event with no earlier visit recorded keeps its time: its date was known."""
    if outcome.kind == "binary":
        raise InputError("--last-event-free places events in time, so it needs follow-up. Give --time, or drop it.")
    require_column(cohort, column, "--last-event-free")
    values = cohort.column(column)
    start, placed = numbers_of(values)[kept], (outcome.status > 0) & values.notna().to_numpy()[kept]
    if (placed & ~((start >= 0) & (start <= outcome.time))).any():
        raise InputError(
            f"For a patient with an event, '{column}' (--last-event-free) must be a time in {study.time_unit} from 0 "
            "to the end of follow-up, and in some rows it is not. Correct them; leave it empty where the date is exact."
        )
    share = _SHARE_OF_INTERVAL[study.event_placed_at]
    return replace(outcome, time=np.where(placed, (1 - share) * start + share * outcome.time, outcome.time))


def _case_control(study: Study, outcome: Outcome) -> Outcome:
    option = "--control-fraction" if study.prevalence is None else "--prevalence"
    if (outcome.weight != 1).any():
        raise InputError(f"{option} and the weight column would both weight the controls. Give only one of them.")
    if study.prevalence is not None and outcome.kind != "binary":
        raise InputError(
            "--prevalence is for a yes or no outcome. With follow-up, give --control-fraction: the share of the "
            "patients without the event who were sampled."
        )
    of_cases = rows_of_cases(outcome)
    if of_cases.all() or not of_cases.any():
        raise InputError(f"{option} needs both cases and controls, and '{study.event}' has only one. Check its codes.")
    return with_controls_weighted(
        outcome, study.control_fraction or control_fraction_for(outcome, study.prevalence or 0)
    )
