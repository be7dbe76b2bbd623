"""The data checks around a development: before the long work, and on the rows that judge its result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....data.checks.catalogue import refuse_if_stopped, run_checks
from ....data.checks.check import Applied, CheckResult, Inspection
from ....data.cohort import Cohort
from ....data.errors import InputError, quoted
from ....data.roles import code_outcome
from ....data.variables import Variable
from ....models.model import Model
from ....validation.outcome import Outcome
from ...analyses.analysis import analyse
from ...intake.preparation import eligible_cohort, prepare, prepare_rows
from ...jobs.progress import unwatched
from ...report.report import Report
from ...run import Run
from ...study.study import Study
from ..plan import Plan

LEAKAGE = "leakage"


def leaking_columns(plan: Plan, training: Cohort, outcome: Outcome, variables: dict[str, Variable]) -> list[str]:
    """Those that give the outcome away in the training rows. One that was asked for by name stops the run."""
    inspection = Inspection(
        training,
        plan,
        horizons=plan.horizon_times(),
        models=(Applied("", variables, None),),
        coding=code_outcome(training.column(plan.event), plan),
        analysed=outcome,
        kept=np.ones(training.rows, bool),
    )
    (check,) = run_checks(inspection, plan.overrides, only=[LEAKAGE])
    if plan.candidates:
        refuse_if_stopped([check])
    return [finding.column or "" for finding in check.findings if finding.severity == "stop"]


def refuse_stops_except(checks: Sequence[CheckResult], columns: Sequence[str]) -> None:
    """Leakage is judged on the training rows instead, and nothing found in these columns counts."""
    refuse_if_stopped(
        replace(check, findings=tuple(finding for finding in check.findings if finding.column not in columns))
        for check in checks
        if check.code != LEAKAGE
    )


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
