"""Checks a cohort and divides it into training and test rows, before anything is learned from it."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from ....data.cohort import Cohort
from ....data.variables import Variable
from ....models.training.splits import share_of
from ....validation.outcome import Outcome
from ...intake.preparation import eligible_cohort, prepare_rows
from ...intake.rows import Exclusion
from ..plan import Plan
from .checking import leaking_columns, refuse_stops_except
from .predictors import GIVES_THE_OUTCOME, LeftOut, candidate_variables, remaining, seen_levels_first
from .problems import Problem


@dataclass(frozen=True)
class Part:
    cohort: Cohort
    outcome: Outcome


@dataclass(frozen=True)
class Division:
    """`plan` keeps every row of a repeated patient. `variables` are the candidate predictors."""

    plan: Plan
    training: Part
    test: Part
    variables: dict[str, Variable]
    left_out: LeftOut
    exclusions: list[Exclusion]


def divide(problem: Problem, supplied: Cohort) -> Division:
    """`supplied` is the file as it was read, after which both parts are named."""
    plan = problem.plan
    eligible = eligible_cohort(plan, problem.cohort, {}, plan.seed)[0]
    if plan.id and plan.id in eligible.kinds and eligible.column(plan.id).dropna().duplicated().any():
        plan = plan.changed(repeated_rows="all")
    variables, left_out = candidate_variables(plan, eligible)
    checked = prepare_rows(plan, problem.cohort, variables, plan.horizon_times(), plan.seed)
    # The outcome must be sound before the rows are divided by it; a predictor's faults count only if it stays.
    refuse_stops_except(checked.checks, list(variables))
    assert checked.outcome is not None

    rows, held = np.flatnonzero(checked.analysed), share_of(checked.outcome, plan.recipe.test_share, plan.seed)
    training = Part(replace(checked.cohort.take(rows[~held]), digest=supplied.digest), checked.outcome.take(~held))
    test_rows = replace(
        checked.cohort.take(rows[held]),
        name=f"{supplied.name} (test rows)",
        digest=hashlib.sha256(f"{supplied.digest} test {plan.seed}".encode()).hexdigest(),
    )
    leaking = leaking_columns(plan, training.cohort, training.outcome, variables)
    refuse_stops_except(checked.checks, leaking)
    left_out |= dict.fromkeys(leaking, GIVES_THE_OUTCOME)
    return Division(
        plan=plan,
        training=training,
        test=Part(test_rows, checked.outcome.take(held)),
        variables=seen_levels_first(remaining(variables, left_out), training.cohort),
        left_out=left_out,
        exclusions=[*problem.exclusions, *checked.exclusions],
    )
