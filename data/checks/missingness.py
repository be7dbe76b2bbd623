"""How much is missing: by column, by row and by subgroup."""

from collections.abc import Iterator

import numpy as np

from ...validation.arrays import Ints
from ..cohort import Cohort
from ..columns import levels_of
from .check import Check, Inspection, NotApplicable, Problem
from .structure import MOST_GROUPS

MOST_LISTED = 25
UNEVEN = 0.10


def gaps_per_row(cohort: Cohort, names: list[str]) -> Ints:
    gaps = np.zeros(cohort.rows, np.int64)
    for name in names:
        gaps += cohort.column(name).isna().to_numpy()
    return gaps


def incomplete_by_group(cohort: Cohort, grouping: str, gaps: Ints) -> tuple[list[str], Ints, Ints]:
    """The groups, their sizes, and how many rows of each lack something."""
    codes, levels = levels_of(cohort.column(grouping))
    sizes, lacking = (np.bincount(rows + 1, minlength=len(levels) + 1)[1:] for rows in (codes, codes[gaps > 0]))
    return levels, sizes, lacking


def _required(study: Inspection) -> list[str]:
    return study.present([study.roles.event, study.roles.time, *(name for name, _ in study.inputs())])


def _incomplete(study: Inspection, names: list[str]) -> list[str]:
    return [name for name in names if study.profiles[name].missing]


def _by_column(study: Inspection) -> Iterator[Problem]:
    required, fix = _required(study), "Fill them in if they can be found."
    names = _incomplete(study, study.present([*required, *study.groupings, study.roles.id]))
    names.sort(key=lambda name: -study.profiles[name].missing if len(names) > MOST_LISTED else 0)
    for name in names[:MOST_LISTED]:
        consequence = "These rows form a subgroup of their own."
        if name in required:
            consequence = study.consequences.get(name, "These rows are left out, which can bias the results.")
        elif name == study.roles.id:
            consequence = "Each of these rows counts as a patient of its own."
        yield Problem(
            f"'{name}' has missing values.", consequence, fix, name, study.expect.missing(study.cohort.column(name))
        )
    if len(names) > MOST_LISTED:
        yield Problem(f"{len(names) - MOST_LISTED:,} more columns in use have missing values.", "Each has fewer.", fix)


def _by_row(study: Inspection) -> Iterator[Problem]:
    names = study.present(name for name, _ in study.inputs())
    if len(names) < 3:
        raise NotApplicable
    if count := int((2 * gaps_per_row(study.cohort, _incomplete(study, names)) > len(names)).sum()):
        message, fix = "Some rows lack more than half of the inputs.", "Consider an eligibility rule for them."
        yield Problem(message, "Little is known of these patients.", fix, count=count)


def _by_group(study: Inspection) -> Iterator[Problem]:
    """A group stands out when its share of incomplete rows is 10 points and 3 standard errors above the rest."""
    if not study.groupings:
        raise NotApplicable
    gaps = gaps_per_row(study.cohort, _incomplete(study, _required(study)))
    for name in study.present(study.groupings) if gaps.any() else ():
        levels, sizes, lacking = incomplete_by_group(study.cohort, name, gaps)
        share, others = lacking.sum() / max(sizes.sum(), 1), np.maximum(sizes.sum() - sizes, 1)
        excess = lacking / sizes - (lacking.sum() - lacking) / others
        error = np.sqrt(share * (1 - share) * (1 / sizes + 1 / others))
        if 1 < len(levels) <= MOST_GROUPS and (excess > np.maximum(UNEVEN, 3 * error)).any():
            consequence = "A difference between them may come from the recording and not from the model."
            yield Problem(f"Far more is missing in some groups of '{name}'.", consequence, "Find out why.", name)


CHECKS = (
    Check("missing_values", "warning", "The columns in use are complete", _by_column),
    Check("sparse_rows", "warning", "No row lacks most of its inputs", _by_row),
    Check("uneven_missingness", "warning", "Subgroups are about equally complete", _by_group),
)
