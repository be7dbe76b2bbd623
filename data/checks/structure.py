"""Are the columns there, is each patient there once, and how much is missing?"""

from collections.abc import Iterator

from ..errors import nearest
from .check import Check, Inspection, NotApplicable, Problem, Skipped
from .expectations import count_missing, count_repeated

MOST_GROUPS = 200


def _missing_columns(study: Inspection) -> Iterator[Problem]:
    for name in dict.fromkeys([*study.named_columns, *(name for model in study.models for name in model.inputs)]):
        if name not in study.cohort.kinds:
            message = f"'{study.cohort.name}' has no column '{name}'."
            yield Problem(message, "The study needs it.", nearest(name, study.cohort.kinds), name)


def _duplicate_ids(study: Inspection) -> Iterator[Problem]:
    if (name := study.roles.id) is None or getattr(study.roles, "repeated_rows", None) == "all":
        raise NotApplicable
    if name not in study.cohort.kinds:
        raise Skipped
    if count := count_repeated(study.cohort.column(name)):
        consequence = "Counting one patient several times makes the limits too narrow."
        yield Problem(f"Ids in '{name}' repeat.", consequence, "Keep one row per patient.", name, count)


def _missing_values(study: Inspection) -> Iterator[Problem]:
    required = study.present([study.roles.event, study.roles.time, *(name for name, _ in study.inputs())])
    for name in study.present([*required, *study.groupings]):
        if count := count_missing(study.cohort.column(name)):
            left_out = "These rows are left out, which can bias the results."
            consequence = left_out if name in required else "These rows form a subgroup of their own."
            yield Problem(
                f"'{name}' has missing values.", consequence, "Fill them in if they can be found.", name, count
            )


def _too_many_groups(study: Inspection) -> Iterator[Problem]:
    if not study.groupings:
        raise NotApplicable
    for name in study.present(study.groupings):
        levels = study.cohort.column(name).nunique()
        if name == study.roles.id or levels > min(MOST_GROUPS, max(study.cohort.rows / 2, 2)):
            message = f"'{name}' has {levels:,} different values, too many for subgroups."
            fix = f"Put them into a few bands (at most {MOST_GROUPS}) in a column of their own."
            yield Problem(message, "Its groups would be too small to judge, and could identify patients.", fix, name)


CHECKS = (
    Check("missing_column", "stop", "Every column that the study names is there", _missing_columns),
    Check("duplicate_ids", "stop", "Each patient appears once", _duplicate_ids),
    Check("too_many_groups", "stop", "Subgroup columns hold groups", _too_many_groups),
    Check("missing_values", "warning", "The columns in use are complete", _missing_values),
)
