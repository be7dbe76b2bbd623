"""Are the patients without the event recorded as such, and with their follow-up?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...validation.arrays import Flags, Floats, Ints
from ...validation.comparison.baseline_tests import hazard_score
from ..columns import level_key, numbers_of
from ..roles import Coding, named_like_an_outcome, unmistakable_event, words_of
from .check import Check, Inspection, NotApplicable, Problem, Skipped
from .evidence import FEWEST

MOST_PATIENTS = 20_000
WEAKEST_EFFECT = 0.2
"""A log hazard ratio for one standard deviation of rank, which is a C of about 0.55."""
MOST_BLANK, MOST_BLANK_WITH_COMPETING = 0.05, 0.2
NEGLIGIBLE_SHARE = 0.02
"""Leaving out this share of a cohort, none of whom had the event, overstates its risk by about the same share."""
_FOR_NO_EVENT = ("cens", "cnsr", "alive", "surviv", "living", "free")


def _follow_up(study: Inspection) -> tuple[Coding, Floats]:
    if study.roles.time is None:
        raise NotApplicable
    if not study.coding or not study.coding.event_value or len(study.coding.undeclared) > 1:
        raise Skipped
    if study.roles.time not in study.cohort.kinds:
        raise Skipped
    return study.coding, numbers_of(study.cohort.column(study.roles.time))


def _sampled(study: Inspection) -> tuple[Ints, Floats]:
    """Outcome codes and times. Rows without a sampling weight were never meant to be followed, and are left out."""
    coding, time = _follow_up(study)
    weights = study.present([study.weight])
    rows = numbers_of(study.cohort.column(weights[0])) > 0 if weights else slice(None)
    return coding.status[rows], time[rows]


def _blank_for_no_event(study: Inspection) -> Iterator[Problem]:
    """With competing events it is usual for every follow-up to end in one or another, so more blanks are allowed."""
    (status, time), name = _sampled(study), study.roles.event
    blank = (status < 0) & (time > 0)
    most = MOST_BLANK_WITH_COMPETING if study.roles.competing_values else MOST_BLANK
    if not (status == 0).any() and blank.sum() > most * len(blank):
        yield Problem(
            f"'{name}' has no code for patients without an event, and is blank for some who were followed.",
            "A blank means unknown, so only patients with an event would be analysed.",
            "If a blank means that nothing happened, fill in a code for that.",
            name,
            int(blank.sum()),
        )


def _follow_up_by_outcome(study: Inspection) -> Iterator[Problem]:
    (status, time), name = _sampled(study), study.roles.time
    # A time of 0 counts for an event, but adds nothing for a patient without one.
    lacking = np.isnan(time) | ((time == 0) & (status == 0))
    for code, who, effect, fix in (
        (0, "without the event", "high", "Give them the time, or the date, at which they were last seen."),
        (1, "with the event", "low", "Give them the time, or the date, of the event."),
        (2, "with a competing event", "high", "Give them its time, or its date in the column of --last-contact."),
    ):
        own, others = lacking[status == code], lacking[(status >= 0) & (status != code)]
        if own.sum() >= FEWEST and len(others) and own.mean() > max(0.5, 2 * others.mean()):
            consequence = f"They would not count, and the observed risk would be too {effect}."
            message, count = f"Most patients {who} have no follow-up in '{name}'.", int(own.sum())
            few = code != 1 and count <= NEGLIGIBLE_SHARE * (len(own) + len(others))
            yield Problem(message, consequence, fix, name, count, mild=few and not study.weight)


def _effect(ranks: Floats, time: Floats, ended: Flags) -> tuple[float, float]:
    """The one-step log hazard ratio for a standard deviation of rank, and its variance."""
    if ended.sum() < FEWEST or not ranks.std():
        return 0.0, np.inf
    score, information = (part.item() for part in hazard_score((ranks / ranks.std())[:, None], time, ended))
    return (score / information, 1 / information) if information > 1e-6 else (0.0, np.inf)


def _predicts_censoring(predictions: Floats, time: Floats, status: Ints) -> bool:
    """Clearly, and at least twice as strongly as it predicts the event."""
    ranks = pd.Series(predictions).rank().to_numpy()
    (censoring, variance), (event, other) = (_effect(ranks, time, status == code) for code in (0, 1))
    clear = censoring > 3 * np.sqrt(variance) and censoring - event > 2 * np.sqrt(variance + other)
    return bool(clear and censoring > max(WEAKEST_EFFECT, 2 * event))


def _plainly_the_event(event: str, other: str, column: str) -> bool:
    """A word like 'dead', or the 1 of 0 and 1 unless the column is named like 'censored' or 'alive'."""
    usual = unmistakable_event([event, other]) == level_key(event)
    return named_like_an_outcome(event) or (usual and not any(w.startswith(_FOR_NO_EVENT) for w in words_of(column)))


def _swapped_codes(study: Inspection) -> Iterator[Problem]:
    """Swapping the codes does not turn a ranking round, as it does without follow-up: the model merely seems useless.
    But it then foretells whose follow-up ends 'without the event'."""
    model, name = next((model for model in study.models if model.name), None), study.roles.event
    if model is None:
        raise NotApplicable
    coding, outcome = _follow_up(study)[0], study.analysed
    if model.predictions is None or not outcome:
        raise Skipped
    rows = np.arange(len(outcome)) if outcome.independent else np.unique(outcome.patient, return_index=True)[1]
    rows = np.random.default_rng(0).choice(rows, MOST_PATIENTS, replace=False) if len(rows) > MOST_PATIENTS else rows
    if _predicts_censoring(model.predictions[study.kept][rows], outcome.time[rows], outcome.status[rows]):
        event, other = coding.event_value or "", coding.undeclared[0]
        yield Problem(
            f"'{model.name}' predicts '{name}' = {other}, which is read as censored, far better than it predicts the "
            f"event ({event}).",
            "If the two codes are the other way round, every result is wrong.",
            f"If {other} is the event, give --event-value {other}. If it includes deaths, give them a code of their "
            "own and name it with --competing-value.",
            name,
            mild=_plainly_the_event(event, other, name),
        )


CHECKS = (
    Check("blank_outcome", "stop", "Patients without the event have a code of their own", _blank_for_no_event),
    Check("selective_follow_up", "stop", "Follow-up is recorded whatever the outcome", _follow_up_by_outcome),
    Check("swapped_codes", "stop", "The model predicts the event rather than censoring", _swapped_codes),
)
