"""Are the columns there, is each patient there once, and do the user's own rules hold?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..columns import numbers_of
from ..errors import nearest
from ..mapping.proposals import propose_column
from ..mapping.rules import ColumnRule
from ..roles import PATIENT_ID, words_of
from .check import Check, Inspection, NotApplicable, Problem, Remedy, Skipped

MOST_GROUPS = 200
_MOST_PROPOSALS = 30
_PATIENT = {"patient", "pat", "pt", "subject", "person", "participant", "no", "number", "nr"}
_CHOOSE_ROWS = "which rows to keep with --repeated-rows: first, last, random, or all to resample patients"


def _missing_columns(study: Inspection) -> Iterator[Problem]:
    inputs = {name: variable for model in study.models for name, variable in model.inputs.items()}
    wanted = dict.fromkeys([*study.named_columns, *inputs])
    for place, name in enumerate(name for name in wanted if name not in study.cohort.kinds):
        fix, remedies = nearest(name, study.cohort.kinds) if place < _MOST_PROPOSALS else "Add it.", ()
        if name in inputs and place < _MOST_PROPOSALS:
            likely = propose_column(name, inputs[name], study.cohort, wanted)
            fix = f"Did you mean '{likely}'?" if likely else fix
            fix += f' To use another column for it, give --map "{name}={likely or "COLUMN"}".'
            remedies = (Remedy(f"Use '{likely}'", ColumnRule(source=likely)),) if likely else ()
        yield Problem(
            f"'{study.cohort.name}' has no column '{name}'.", "The study needs it.", fix, name, remedies=remedies
        )


def _duplicate_ids(study: Inspection) -> Iterator[Problem]:
    if (name := study.roles.id) is None or study.repeats_handled:
        raise NotApplicable
    if name not in study.cohort.kinds:
        raise Skipped
    if count := _repeats(study, name):
        consequence = "Counting one patient several times makes the limits too narrow."
        yield Problem(f"Ids in '{name}' repeat.", consequence, f"Say {_CHOOSE_ROWS}.", name, count)


def _repeats(study: Inspection, name: str) -> int:
    numbers = pd.factorize(study.cohort.column(name))[0]
    return study.expect.repeated(pd.Series(numbers[numbers >= 0]))


def _undeclared_ids(study: Inspection) -> Iterator[Problem]:
    named = {name: set(words_of(name)) for name in study.cohort.kinds}
    likely = [
        name
        for name, words in named.items()
        if words <= PATIENT_ID | _PATIENT and (words & PATIENT_ID or len(words) > 1)
    ]
    if study.roles.id is not None or not likely:
        raise NotApplicable
    if count := _repeats(study, name := likely[0]):
        yield Problem(
            f"'{name}' looks like a patient id, and its values repeat.",
            "Counting one patient several times makes the limits too narrow.",
            f'Give --id "{name}" and say {_CHOOSE_ROWS}.',
            name,
            count,
        )


def _duplicate_rows(study: Inspection) -> Iterator[Problem]:
    """Rows can agree by chance unless the columns tell patients well apart."""
    if study.roles.id is not None and not study.repeats_handled:
        raise NotApplicable
    rows, chance = np.arange(study.cohort.rows), 1.0
    marks = np.zeros(len(rows), np.uint64)
    for name in study.cohort.kinds:
        column = study.cohort.column(name)
        counts = column.iloc[:2000].value_counts(dropna=False).to_numpy()
        chance *= float(counts @ (counts - 1) + 1) / max(counts.sum(), 1) ** 2
        marks = marks * np.uint64(1_000_003) + pd.util.hash_pandas_object(column.take(rows), index=False).to_numpy()
        shared = pd.Series(marks).duplicated(keep=False).to_numpy()
        if not len(rows := rows[shared]):
            return
        marks = marks[shared]
    if chance * study.cohort.rows**2 < 1e-3:
        consequence, fix = "They may be one record exported twice.", "Remove the copies, or name the id column."
        yield Problem(
            "Some rows are copies of others.", consequence, fix, count=int(pd.Series(marks).duplicated().sum())
        )


def _too_many_groups(study: Inspection) -> Iterator[Problem]:
    if not study.groupings:
        raise NotApplicable
    for name in study.present(study.groupings):
        levels = study.cohort.column(name).nunique()
        if name == study.roles.id or levels > min(MOST_GROUPS, max(study.cohort.rows / 2, 2)):
            message = f"'{name}' has {levels:,} different values, too many for subgroups."
            fix = f'Put them into at most {MOST_GROUPS} bands, as in --bands "{name} group={name}:65,80".'
            yield Problem(message, "Its groups would be too small to judge, and could identify patients.", fix, name)


def _weights(study: Inspection) -> Iterator[Problem]:
    if study.weight is None:
        raise NotApplicable
    for name in study.present([study.weight]):
        if count := len(values := numbers_of(study.cohort.column(name))) - int((values >= 0).sum()):
            message = f"Sampling weights in '{name}' are missing, negative or not numbers."
            yield Problem(message, "Those rows would be left out.", "Give every row a weight.", name, count)


def _own_rules(study: Inspection) -> Iterator[Problem]:
    if not study.rules:
        raise NotApplicable
    for rule, count in study.rules:
        if count:
            message = f"The rule '{rule.rule}' is broken{f': {rule.label}' if rule.label else ''}."
            fix = "Correct those rows, or leave them out by an eligibility rule."
            yield Problem(message, "The study asks that it hold.", fix, count=count, mild=rule.severity == "warning")


CHECKS = (
    Check("missing_column", "stop", "Every column that the study names is there", _missing_columns, final=True),
    Check("duplicate_ids", "stop", "Each patient appears once", _duplicate_ids, final=True),
    Check("undeclared_ids", "stop", "No column that looks like a patient id repeats", _undeclared_ids),
    Check("duplicate_rows", "warning", "No row is a copy of another", _duplicate_rows),
    Check("too_many_groups", "stop", "Subgroup columns hold groups", _too_many_groups, final=True),
    Check("weights", "stop", "Every row has a sampling weight", _weights),
    Check("own_rule", "stop", "The study's own rules hold", _own_rules),
)
