"""Which rows belong to a study: eligibility rules in order, then the choice among a patient's repeated rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.columns import days_of
from ...data.errors import InputError
from ...validation.arrays import Flags, Ints
from ..study.data import DataSettings
from .formulas import judge

_KEPT = {"first": "the first", "last": "the last", "random": "one at random"}


@dataclass(frozen=True)
class Exclusion:
    """`by_design` is true for rows that the study never meant to include, and false for missing data."""

    reason: str
    rows: int
    by_design: bool = False


def eligible_rows(study: DataSettings, cohort: Cohort, seed: int) -> tuple[Flags, list[Exclusion]]:
    """Each row is counted under the first rule that excludes it."""
    kept, exclusions = np.ones(cohort.rows, bool), []

    def exclude(reason: str, rows: Flags, *, always: bool = False) -> None:
        if (count := int((kept & rows).sum())) or always:
            exclusions.append(Exclusion(reason, count, by_design=True))
        kept[rows] = False

    for condition in study.eligibility:
        failed, unknown = judge(condition.rule, cohort)
        exclude(condition.label or f"Does not meet {condition.rule}", failed, always=True)
        exclude(f"Not known whether {condition.rule}", unknown)
        if not kept.any():
            raise InputError(
                f"No row is left after the eligibility rule '{condition.rule}'. Check it against the file."
            )
    if study.id in cohort.kinds and study.repeated_rows not in (None, "all"):
        exclude(f"Further rows of a patient ({_KEPT[study.repeated_rows]} was kept)", _spare(study, cohort, kept, seed))
    return kept, exclusions


def patient_numbers(ids: pd.Series) -> Ints:
    """A row without an id counts as a patient of its own."""
    numbers = pd.factorize(ids)[0].astype(np.int64)
    unknown = numbers < 0
    numbers[unknown] = numbers.max(initial=-1) + 1 + np.arange(unknown.sum())
    return numbers


def _spare(study: DataSettings, cohort: Cohort, kept: Flags, seed: int) -> Flags:
    """First and last go by the index date where there is one (undated rows lose), and otherwise by the file's order."""
    rows = np.flatnonzero(kept)
    if study.repeated_rows == "random":
        rows = np.random.default_rng(seed).permutation(rows)
    else:
        rows = rows if study.repeated_rows == "first" else rows[::-1]
        if study.index_date and study.index_date in cohort.kinds:
            days = days_of(cohort.column(study.index_date))[rows]
            rows = rows[np.argsort(days if study.repeated_rows == "first" else -days, kind="stable")]
    spare = np.ones(cohort.rows, bool)
    spare[rows[np.unique(patient_numbers(cohort.column(study.id or ""))[rows], return_index=True)[1]]] = False
    return spare
