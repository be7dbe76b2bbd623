"""Which columns may be predictors, and why each of the others may not."""

from collections.abc import Iterable

import numpy as np

from ....data.cohort import Cohort
from ....data.columns import level_key, levels_of, numbers_of
from ....data.errors import InputError, nearest, quoted
from ....data.roles import looks_like_identifier, named_like_an_outcome
from ....data.variables import Variable
from ....models.training.sample import Sample
from ..plan import Plan

MOST_LEVELS, MOST_COLUMNS = 30, 1_000
GIVES_THE_OUTCOME = "Gives the outcome away"
NAMED_LIKE_AN_OUTCOME = "Named like an outcome or its follow-up"

LeftOut = dict[str, str]
"""The reason, by column."""


def require_columns(cohort: Cohort, names: Iterable[str], option: str) -> None:
    for name in names:
        if name not in cohort.kinds:
            raise InputError(f"{option} '{name}' is not a column of {cohort.name}. {nearest(name, cohort.kinds)}")


def candidate_variables(plan: Plan, cohort: Cohort) -> tuple[dict[str, Variable], LeftOut]:
    """Types and levels only, which describe the file and teach the model nothing."""
    require_columns(cohort, plan.candidates, "--predictor")
    require_columns(cohort, plan.exclude, "--exclude")
    roles = {plan.id, plan.event, plan.time, plan.weight, plan.severity, plan.measured_at, *plan.date_columns()}
    if taken := roles.intersection(plan.candidates):
        raise InputError(f"{quoted(taken)} already has another role, and cannot be a --predictor. Leave it out.")
    variables, left_out = {}, dict.fromkeys(plan.exclude, "Not known when predicting")
    for name in plan.candidates or cohort.kinds:
        if name in roles or name in left_out:
            continue
        found = "The site" if name == plan.site and not plan.candidates else _typed(name, cohort, plan)
        if isinstance(found, Variable):
            variables[name] = found
        elif plan.candidates:
            raise InputError(f"--predictor '{name}' cannot be used ({found.lower()}). Recode it, or leave it out.")
        else:
            left_out[name] = found
    if (width := sum(max(len(variable.levels) - 1, 1) for variable in variables.values())) > MOST_COLUMNS:
        raise InputError(f"The predictors make {width:,} columns, over the limit of {MOST_COLUMNS:,}. Use --predictor.")
    return variables, left_out


def _typed(name: str, cohort: Cohort, plan: Plan) -> Variable | str:
    if cohort.kinds[name] == "date":
        return "A date"
    column = cohort.column(name)
    if column.isna().all():
        return "Empty"
    if not plan.candidates and looks_like_identifier(name, column):
        return "Looks like an identifier"
    if not plan.candidates and named_like_an_outcome(name):
        return NAMED_LIKE_AN_OUTCOME
    if cohort.kinds[name] == "number" and name not in plan.categorical:
        return Variable(missing="model")
    levels = tuple({level_key(level): level for level in reversed(levels_of(column)[1])}.values())[::-1]
    if len(levels) > 10 and name not in plan.categorical and np.isfinite(numbers_of(column.dropna())).mean() > 0.8:
        # Numbers with some text among them: the checks will name it.
        return Variable(missing="model")
    if not 1 < len(levels) <= MOST_LEVELS:
        return f"More than {MOST_LEVELS} categories" if len(levels) > 1 else "Does not vary"
    return Variable(type="category", levels=levels, missing="model")


def remaining(variables: dict[str, Variable], left_out: LeftOut) -> dict[str, Variable]:
    if kept := {name: variable for name, variable in variables.items() if name not in left_out}:
        return kept
    reasons = "; ".join(f"'{name}': {reason.lower()}" for name, reason in list(left_out.items())[:5])
    raise InputError(f"No column can be a predictor ({reasons or 'there are none'}). Add some to the cohort.")


def seen_levels_first(variables: dict[str, Variable], training: Cohort) -> dict[str, Variable]:
    """The first level is the reference, so it must be one that some training row has."""

    def ordered(name: str, variable: Variable) -> Variable:
        seen = set(variable.read(training.column(name)).dropna().unique())
        return variable.model_copy(update={"levels": tuple(sorted(variable.levels, key=lambda x: x not in seen))})

    return {name: ordered(name, variable) if variable.levels else variable for name, variable in variables.items()}


def unusable(training: Sample, plan: Plan) -> LeftOut:
    """Judged on training rows, one column for each variable."""
    left_out, limit = {}, plan.recipe.drop_columns_over
    for name, values in zip(training.variables, training.x.T, strict=True):
        known = values[~np.isnan(values)]
        if 1 - len(known) / len(values) > limit + 1e-12:
            left_out[name] = f"More than {limit:.0%} missing"
        elif not np.ptp(known):
            left_out[name] = "Does not vary"
    return left_out
