"""The groups and levels that a form offers for a cohort's columns."""

from ...data.cohort import Cohort
from ...data.columns import levels_of
from ...data.imputation.features import has_levels
from ...models.model import Model
from ..analyses.patients.characteristics import MOST_LEVELS

_MOST_GROUPS = 100


def group_names(cohort: Cohort, columns: list[str]) -> list[str]:
    """Such as 'sex=F'."""
    levels = {name: levels_of(cohort.column(name))[1] for name in columns}
    return [f"{name}={level}" for name, found in levels.items() if len(found) <= _MOST_GROUPS for level in found]


def published_levels(cohort: Cohort, model: Model, name: str, *, coded: bool) -> list[str]:
    """The levels whose shares a paper's table would give for this column. It gives a mean where there are none."""
    if name in model.inputs and model.inputs[name].levels:
        return list(model.inputs[name].levels)
    return levels_of(cohort.column(name))[1][:MOST_LEVELS] if coded or has_levels(cohort.column(name)) else []
