"""Turns a plan's cohorts into plain tables, one for each model to be developed: coded events become conditions,
repeated measurements become landmark rows, and an ordinal severity becomes one outcome for each threshold."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ....data.cohort import Cohort
from ....data.columns import label, numbers_of
from ....data.errors import InputError
from ....data.landmarks import landmark_table
from ....data.roles import code_outcome
from ....validation.arrays import Floats
from ...dynamic.landmarks import chosen_landmarks
from ...dynamic.records import read_records
from ...intake.mapping import mapped_cohort
from ...intake.rows import Exclusion
from ..claims.features import OUTCOME, build_claims_table
from ..plan import LONG_TABLE, SHAPING, Plan
from .predictors import require_columns

MOST_THRESHOLDS = 9
_FOLLOW_UP = ("time", "time_unit", "horizons", "competing_values", "event_value")


@dataclass(frozen=True)
class Problem:
    """`plan` describes these tables, not the files. `folder` is where a companion's report goes."""

    plan: Plan
    cohort: Cohort
    external: Cohort | None
    exclusions: tuple[Exclusion, ...] = ()
    landmarks: bool = False
    folder: str = ""


def problems_of(plan: Plan, cohort: Cohort, external: Cohort | None) -> list[Problem]:
    """The main one first."""
    named = [name for name in (plan.id, plan.event, plan.time, plan.measured_at, plan.start, plan.severity) if name]
    if plan.claims:
        return [_from_claims(plan, mapped_cohort(cohort, plan, {}, named))]
    if not (plan.measured_at or plan.severity or (plan.recipe.admission and not plan.time)):
        return [Problem(plan, cohort, external)]
    tables = [mapped_cohort(own, plan, {}, named) for own in (cohort, external) if own]
    if plan.measured_at and not plan.id:
        raise InputError("--measured-at needs the column that identifies a patient. Give it with --id.")
    if plan.measured_at and not (plan.time or plan.recipe.admission):
        raise InputError(f"The recipe '{plan.recipe.name}' takes one row for each prediction. Leave out --measured-at.")
    if not plan.time:
        return _admissions(plan, tables)
    main = _landmarks(plan, tables) if plan.measured_at else Problem(plan, cohort, external)
    return [main, *(_admissions(plan, tables) if plan.severity else [])]


def _from_claims(plan: Plan, people: Cohort) -> Problem:
    assert plan.claims
    table = build_claims_table(people, plan.claims, with_outcome=True, seed=plan.seed)
    window = f" within {plan.claims.outcome_days:,} days" * (plan.claims.design == "calendar")
    named = plan.outcome_label or f"{plan.event.replace('_', ' ')}{window}"
    flat = plan.changed(*SHAPING, "event_value", event=OUTCOME, outcome_label=named, claims=table.settings)
    reason = "Not observed, or already with the outcome, on the index date"
    return Problem(flat, table.cohort, None, (Exclusion(reason, table.left_out),) if table.left_out else ())


def _landmarks(plan: Plan, tables: list[Cohort]) -> Problem:
    def rows(cohort: Cohort) -> Cohort:
        records = read_records(plan, cohort)
        history = records.history(cohort.frame(name for name in cohort.kinds if name not in clock))
        table = landmark_table(history, chosen_landmarks(plan, history))
        outcome = {plan.id: table.outcome.patient, plan.event: table.outcome.status, plan.time: table.outcome.time}
        typed = {str(name): values.astype(float) for name, values in outcome.items()}
        return _in_place_of(cohort, table.inputs.assign(**typed))

    clock = {plan.id, plan.event, plan.time, plan.measured_at, plan.start}
    coded = {"event_value": "1", "competing_values": ("2",) if plan.competing_values else (), "repeated_rows": "all"}
    named = plan.outcome_label or plan.event.replace("_", " ") + (f" = {plan.event_value}" if plan.event_value else "")
    exclude = [name for name in plan.exclude if name not in clock]
    flat = plan.changed(*SHAPING, *LONG_TABLE, outcome_label=named, exclude=exclude, **coded)
    return Problem(flat, rows(tables[0]), rows(tables[1]) if tables[1:] else None, landmarks=True)


def _admissions(plan: Plan, tables: list[Cohort]) -> list[Problem]:
    """Without follow-up, an outcome with more than two codes is itself the severity."""
    column = plan.severity or plan.event
    for table in tables:
        require_columns(table, filter(None, (column, plan.id, plan.measured_at)), "The column")
    later = [name for name in (plan.event, plan.time, plan.severity, plan.measured_at) if name]
    flat = {"recipe": plan.recipe.admission, "exclude": (*plan.exclude, *later)}
    dropped = (*SHAPING, *LONG_TABLE, "severity", "thresholds", "criteria") if plan.time else (*SHAPING, *LONG_TABLE)
    name = f"{plan.model_name or plan.recipe.name}-admission"
    if not plan.severity and (plan.event_value or code_outcome(tables[0].column(column), plan).event_value):
        first = [_first_rows(plan, table) for table in tables]
        return [Problem(plan.changed(*dropped, **flat, model_name=name), first[0], first[1] if first[1:] else None)]
    worst = [_worst(plan, table, column) for table in tables]
    levels = np.unique(worst[0][~np.isnan(worst[0])])[1:]
    if not 0 < len(levels) <= MOST_THRESHOLDS:
        raise InputError(f"A severity needs 2 to {MOST_THRESHOLDS + 1} levels, and '{column}' has {len(levels) + 1}.")
    problems = []
    for level in levels:
        event = f"{column} {label(level)} or more"
        reached = (np.where(np.isnan(values), np.nan, values >= level) for values in worst)
        first = [
            _first_rows(plan, table.with_columns({event: pd.Series(own)}))
            for table, own in zip(tables, reached, strict=True)
        ]
        own_plan = plan.changed(
            *dropped, *_FOLLOW_UP, "outcome_label", "title", **flat, event=event, model_name=f"{name}-{label(level)}"
        )
        problems.append(Problem(own_plan, first[0], first[1] if first[1:] else None, folder=f"severity-{label(level)}"))
    return problems


def _worst(plan: Plan, cohort: Cohort, column: str) -> Floats:
    """On each row, the highest severity that its patient reached."""
    values = numbers_of(cohort.column(column))
    if (np.isnan(values) & cohort.column(column).notna()).any():
        raise InputError(
            f"The severity '{column}' holds text, whose order is unknown. Number its levels, mildest first."
        )
    if not (plan.id and plan.measured_at):
        return values
    return pd.Series(values).groupby(cohort.column(plan.id).factorize()[0]).transform("max").to_numpy()


def _first_rows(plan: Plan, cohort: Cohort) -> Cohort:
    """What was known at each patient's first record."""
    if not (plan.id and plan.measured_at):
        return cohort
    when, patient = cohort.column(plan.measured_at), cohort.column(plan.id).factorize()[0]
    if cohort.kinds[plan.measured_at] == "category":
        raise InputError(f"'{plan.measured_at}' holds text. Give times as plain numbers, or as dates.")
    rows = np.flatnonzero(when == when.groupby(patient).transform("min"))
    merged = cohort.take(rows).frame().groupby(patient[rows]).first()
    return _in_place_of(cohort, merged)


def _in_place_of(cohort: Cohort, table: pd.DataFrame) -> Cohort:
    """It keeps the notes on how the file was read, which the checks need."""
    return replace(Cohort.of(cohort.name, table), notes=cohort.notes)
