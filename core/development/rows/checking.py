"""The data checks around a development: before the long work, and on the rows that judge its result."""

from collections.abc import Sequence
from dataclasses import replace

from ....data.cohort import Cohort
from ....data.errors import InputError, quoted
from ....data.variables import Variable
from ....models.model import Model
from ...analyses.analysis import analyse
from ...intake.preparation import Rows, eligible_cohort, prepare, prepare_rows
from ...jobs.progress import unwatched
from ...report.report import Report
from ...run import Run
from ...study.study import Study
from ..plan import Plan
from .predictors import GIVES_THE_OUTCOME, LeftOut, candidate_variables


def checked_rows(plan: Plan, cohort: Cohort) -> tuple[Plan, Rows, dict[str, Variable], LeftOut]:
    """The plan with every row of a repeated patient kept, its rows, its candidates and the columns left out.

    A column that gives the outcome away is left out, unless it was asked for by name; then it stops the run.
    """
    eligible = eligible_cohort(plan, cohort, {}, plan.seed)[0]
    if plan.id and plan.id in eligible.kinds and eligible.column(plan.id).dropna().duplicated().any():
        plan = plan.changed(repeated_rows="all")
    variables, left_out = candidate_variables(plan, eligible)
    rows = prepare_rows(plan, cohort, variables, plan.horizon_times(), plan.seed)
    leaking = [found.column or "" for found in rows.findings if (found.code, found.severity) == ("leakage", "stop")]
    if leaking and not plan.candidates:
        left_out |= dict.fromkeys(leaking, GIVES_THE_OUTCOME)
        variables = {name: variable for name, variable in variables.items() if name not in left_out}
        rows = prepare_rows(plan, cohort, variables, plan.horizon_times(), plan.seed)
    rows.refuse_if_stopped()
    return plan, rows, variables, left_out


def check_external(plan: Plan, external: Cohort, training: Cohort, variables: dict[str, Variable]) -> None:
    """Any candidate may be chosen, so each must be there, with the training rows' levels and units."""
    present = eligible_cohort(plan, external, variables, plan.seed)[0].kinds
    if absent := [name for name in variables if name not in present]:
        raise InputError(f"The external cohort lacks {quoted(absent)}. Add them, or leave them out with --exclude.")
    expected = {name: variable.summarised(variable.read(training.column(name))) for name, variable in variables.items()}
    _refuse_stops("the external cohort", plan, external, expected)


def check_test_rows(plan: Plan, cohort: Cohort) -> None:
    _refuse_stops("the rows held out for testing, which may be too few", plan, cohort, {})


def _refuse_stops(where: str, plan: Plan, cohort: Cohort, variables: dict[str, Variable]) -> None:
    try:
        prepare_rows(plan, cohort, variables, plan.horizon_times(), plan.seed).refuse_if_stopped()
    except InputError as error:
        raise InputError(f"In {where}: {error}") from None


def judge(study: Study, cohort: Cohort, models: Sequence[Model]) -> Report:
    """The usual validation of rows that have passed their checks. What would now stop it, such as a model that ranks
    backwards, is a result of the development and is reported as a warning."""
    preparation = prepare(study, cohort, models)
    checks = [
        replace(check, status="warning", findings=tuple(replace(found, severity="warning") for found in check.findings))
        if check.status == "stop" and all(found.can_override for found in check.findings)
        else check
        for check in preparation.checks
    ]
    return Report(analyse(Run(replace(preparation, checks=checks)), unwatched), preparation.supplied)
