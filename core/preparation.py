"""From a study to checked rows: which can be analysed, what was left out, and what the checks found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.checks.catalogue import run_checks
from ..data.checks.check import Applied, CheckResult, Finding, Inspection
from ..data.cohort import Cohort
from ..data.columns import numbers_of
from ..data.errors import InputError
from ..data.roles import Coding, code_outcome
from ..models.model import Model
from ..validation.arrays import Flags, Floats
from ..validation.outcome import Outcome
from .candidates import Candidate, candidates_of
from .completion import without_prediction
from .sources.cohorts import open_cohort
from .sources.models import open_choice
from .study.study import Study


@dataclass(frozen=True)
class Exclusion:
    reason: str
    rows: int


@dataclass(frozen=True)
class Preparation:
    """`analysed` flags the cohort's rows that every model is judged on. `outcome` holds those rows, and is None
    when a stop leaves it unknown."""

    study: Study
    cohort: Cohort
    candidates: tuple[Candidate, ...]
    checks: list[CheckResult]
    exclusions: list[Exclusion]
    analysed: Flags
    outcome: Outcome | None
    supplied: Cohort

    @property
    def findings(self) -> list[Finding]:
        return [finding for check in self.checks for finding in check.findings]

    def refuse_if_stopped(self) -> None:
        stops = [str(finding) for finding in self.findings if finding.severity == "stop"]
        if len(stops) > 1:
            raise InputError("\n- ".join([f"{len(stops)} problems stop this study:", *stops]))
        if stops:
            raise InputError(stops[0])


def prepare(study: Study, cohort: Cohort | None = None, models: Sequence[Model] | None = None) -> Preparation:
    """Run every check. Problems in the data become findings, so that all of them show at once."""
    candidates = candidates_of(study, models or [open_choice(choice) for choice in study.models])
    cohort = cohort or open_cohort(study.cohort)
    applied = tuple(_apply(candidate, study, cohort) for candidate in candidates)
    coding = code_outcome(cohort.column(study.event), study) if study.event in cohort.kinds else None
    analysed, exclusions, outcome = _select_rows(
        study, cohort, coding, without_prediction(study, cohort, candidates, applied)
    )
    named = (study.id, study.event, study.time, *study.groupings(), *study.categorical)
    inspection = Inspection(
        cohort=cohort,
        roles=study,
        horizons=study.horizon_times(),
        groupings=study.groupings(),
        named_columns=tuple(name for name in named if name is not None),
        models=applied,
        coding=coding,
        analysed=outcome,
    )
    return Preparation(study, cohort, candidates, run_checks(inspection), exclusions, analysed, outcome, cohort)


def _apply(candidate: Candidate, study: Study, cohort: Cohort) -> Applied:
    model = candidate.model
    horizons = [study.duration(time) for time in study.horizon_times()] or [None]
    values: Floats | None = None
    if all(name in cohort.kinds for name in model.inputs):
        own = next((horizon for horizon in horizons if candidate.has_risk(horizon)), horizons[0])
        values = candidate.predict(model.read_inputs(cohort), [own])[:, 0]
    without_risk = tuple(h for h in horizons if h and model.times and not candidate.has_risk(h))
    return Applied(candidate.name, model.inputs, values, model.gives_risk, without_risk, model.ignores_competing_events)


def _select_rows(
    study: Study, cohort: Cohort, coding: Coding | None, unpredicted: Flags
) -> tuple[Flags, list[Exclusion], Outcome | None]:
    kept, exclusions = np.ones(cohort.rows, bool), []
    if coding is None or coding.event_value is None or (study.time and study.time not in cohort.kinds):
        return kept, exclusions, None
    time = numbers_of(cohort.column(study.time)) if study.time else None
    for reason, lacking in (
        ("Outcome missing", coding.status < 0),
        ("Follow-up time missing", np.zeros(cohort.rows, bool) if time is None else ~(time >= 0)),
        ("No prediction: a model input is missing", unpredicted),
    ):
        if rows := int((kept & lacking).sum()):
            exclusions.append(Exclusion(reason, rows))
            kept &= ~lacking
    competing = bool(study.competing_values)
    patient = cohort.column(study.id).factorize()[0][kept] if study.id and study.repeated_rows == "all" else None
    weight = numbers_of(cohort.column(study.weight))[kept] if study.weight else None
    times = None if time is None else time[kept]
    return kept, exclusions, Outcome.of(coding.status[kept], times, competing=competing, patient=patient, weight=weight)
