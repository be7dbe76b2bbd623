"""From a study to checked rows: which can be analysed, what was left out, and what the checks found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...data.checks.catalogue import refuse_if_stopped, run_checks
from ...data.checks.check import Applied, CheckResult, Finding, Inspection
from ...data.cohort import Cohort
from ...data.columns import match_names, name_key, numbers_of
from ...data.durations import DAYS
from ...data.roles import code_outcome
from ...data.variables import Variable
from ...models.model import Model
from ...validation.arrays import Flags, Floats
from ...validation.outcome import Outcome
from ...validation.resampling import DEFAULT_SEED
from ..sources.cohorts import open_cohort
from ..sources.models import open_choice
from ..study.data import EVENT_FROM_DATES, TIME_FROM_DATES, DataSettings
from ..study.study import Study
from .candidates import Candidate, candidates_of
from .completion import missing_consequences, without_prediction
from .design import as_designed
from .formulas import columns_in, judge
from .horizons import on_horizons
from .mapping import mapped_cohort, source_columns, source_headers
from .outcomes import calendar_of, with_outcome
from .rows import Exclusion, eligible_rows, patient_numbers

_NOT_COLUMNS = {"cohort", "event_value", "competing_values", "time_unit", "title", "outcome_label", "sheet"}


@dataclass(frozen=True)
class Rows:
    """`supplied` is the file as read, and `cohort` its eligible rows with the study's columns. `analysed` flags the
    rows of `cohort` that every model is judged on. `outcome` holds those, and is None when a stop leaves it unknown.
    `potential_follow_up` is the time from each row's index date to the extract date."""

    supplied: Cohort
    cohort: Cohort
    checks: list[CheckResult]
    exclusions: list[Exclusion]
    analysed: Flags
    outcome: Outcome | None
    potential_follow_up: Floats | None

    @property
    def findings(self) -> list[Finding]:
        return [finding for check in self.checks for finding in check.findings]

    def refuse_if_stopped(self) -> None:
        refuse_if_stopped(self.checks)


@dataclass(frozen=True)
class Preparation(Rows):
    study: Study
    candidates: tuple[Candidate, ...]


def prepare(study: Study, cohort: Cohort | None = None, models: Sequence[Model] | None = None) -> Preparation:
    """Run every check. Problems in the data become findings, so that all of them show at once."""
    candidates = candidates_of(study, models or [open_choice(choice) for choice in study.models])
    supplied = cohort or open_cohort(study.cohort, study)
    inputs = {name: variable for candidate in candidates for name, variable in candidate.model.inputs.items()}
    cohort, exclusions = eligible_cohort(study, supplied, inputs, study.seed)
    applied = tuple(_apply(candidate, study, cohort) for candidate in candidates)
    inspection = _inspection(study, cohort, exclusions, without_prediction(study, cohort, candidates, applied))
    outcome = inspection.analysed
    inspection = replace(
        inspection,
        horizons=study.horizon_times(),
        groupings=study.groupings(),
        named_columns=(*inspection.named_columns, *study.groupings()),
        models=applied,
        analysed=as_designed(study, cohort, inspection.kept, outcome) if outcome else outcome,
        consequences=missing_consequences(study, cohort, candidates),
    )
    return Preparation(**vars(_checked(study, supplied, inspection, exclusions)), study=study, candidates=candidates)


def prepare_rows(
    study: DataSettings,
    cohort: Cohort | None = None,
    inputs: Mapping[str, Variable] | None = None,
    horizons: Sequence[float] = (),
    seed: int = DEFAULT_SEED,
) -> Rows:
    """The same without a model, as for developing one from `inputs`. Rows that lack an input are kept."""
    supplied = cohort or open_cohort(study.cohort, study)
    cohort, exclusions = eligible_cohort(study, supplied, inputs or {}, seed)
    inspection = replace(
        _inspection(study, cohort, exclusions, np.zeros(cohort.rows, bool)),
        horizons=tuple(horizons),
        models=(Applied("", inputs, None),) if inputs else (),
        consequences=dict.fromkeys(inputs or {}, "They are filled in as part of the analysis."),
    )
    return _checked(study, supplied, inspection, exclusions)


def eligible_cohort(
    study: DataSettings, supplied: Cohort, inputs: Mapping[str, Variable], seed: int = DEFAULT_SEED
) -> tuple[Cohort, list[Exclusion]]:
    """The study's columns, in the rows that it means to include."""
    cohort = with_outcome(study, mapped_cohort(supplied, study, inputs, _names_in(study, inputs)))
    kept, exclusions = eligible_rows(study, cohort, seed)
    return cohort if kept.all() else cohort.take(np.flatnonzero(kept)), exclusions


def _named_columns(study: DataSettings) -> tuple[str, ...]:
    named = (study.id, study.event, study.time, study.weight, *study.date_columns(), *study.categorical)
    return tuple(name for name in named if name not in (None, TIME_FROM_DATES, EVENT_FROM_DATES) and name)


def _names_in(study: DataSettings, inputs: Mapping[str, Variable]) -> list[str]:
    """Any word among the settings may name a column, so none of them need list which do."""

    def words(value: object) -> Iterator[str]:
        yield from [value] if isinstance(value, str) else []
        for item in value if isinstance(value, tuple) else ():
            yield from words(item)

    sure = [*_named_columns(study), *(study.groupings() if isinstance(study, Study) else ())]
    keys = set(map(name_key, [*inputs, *sure]))
    others = (word for setting, value in study if setting not in _NOT_COLUMNS for word in words(value))
    return [*sure, *(word for word in others if name_key(word) not in keys)]


def _apply(candidate: Candidate, study: Study, cohort: Cohort) -> Applied:
    model, times = candidate.model, study.horizon_times()
    horizons = [study.duration(time) for time in times] or [None]
    own = next((place for place, horizon in enumerate(horizons) if candidate.has_risk(horizon)), 0)

    def predict(inputs: pd.DataFrame) -> Floats:
        return candidate.predict(inputs, [horizons[own]])[:, 0]

    return Applied(
        candidate.name,
        model.inputs,
        predict(model.read_inputs(cohort)) if all(name in cohort.kinds for name in model.inputs) else None,
        is_risk=model.gives_risk,
        without_baseline=tuple(h for h in horizons if h and model.times and not candidate.has_risk(h)),
        ignores_competing_events=model.ignores_competing_events,
        horizon=times[own] if times else None,
        is_column=not model.recomputable,
        predict=predict if model.recomputable else None,
        score=model.score if model.link else None,
    )


def _inspection(study: DataSettings, cohort: Cohort, exclusions: list[Exclusion], unpredicted: Flags) -> Inspection:
    """Adds the rows that cannot be analysed to `exclusions`."""
    coding = code_outcome(cohort.column(study.event), study) if study.event in cohort.kinds else None
    in_rules = [name for condition in study.eligibility for name in columns_in(condition.rule)]
    inspection = Inspection(
        cohort,
        study,
        named_columns=_named_columns(study),
        sources=tuple(match_names([*source_columns(study), *in_rules], cohort.kinds).values()),
        headers=source_headers(study),
        coding=coding,
        kept=np.ones(cohort.rows, bool),
        weight=study.weight,
        repeats_handled=study.repeated_rows is not None,
        calendar=calendar_of(study, cohort),
        rules=tuple((rule, int(judge(rule.rule, cohort)[0].sum())) for rule in study.data_rules),
    )
    if not coding or not coding.event_value or any(n not in cohort.kinds for n in (study.time, study.weight) if n):
        return inspection
    kept, none = inspection.kept, np.zeros(cohort.rows, bool)
    time, weight = (numbers_of(cohort.column(name)) if name else None for name in (study.time, study.weight))
    for reason, lacking in (
        ("Outcome missing", coding.status < 0),
        ("Follow-up time missing", none if time is None else np.isnan(time)),
        ("Follow-up time negative", none if time is None else time < 0),
        ("No sampling weight above zero", none if weight is None else ~(weight > 0)),
        ("No prediction: a model input is missing", unpredicted),
    ):
        if rows := int((kept & lacking).sum()):
            exclusions.append(Exclusion(reason, rows))
            kept &= ~lacking
    together = study.repeated_rows == "all" and study.id in cohort.kinds
    outcome = Outcome.of(
        coding.status[kept],
        None if time is None else time[kept],
        competing=bool(study.competing_values),
        patient=patient_numbers(cohort.column(study.id or ""))[kept] if together else None,
        weight=None if weight is None else weight[kept],
    )
    return replace(inspection, analysed=outcome)


def _checked(study: DataSettings, supplied: Cohort, inspection: Inspection, exclusions: list[Exclusion]) -> Rows:
    if inspection.analysed:
        inspection = replace(inspection, analysed=on_horizons(inspection.analysed, inspection.horizons))
    calendar, unit = inspection.calendar, DAYS[study.time_unit or "days"]
    potential = calendar.potential_days() / unit if calendar and study.extract_date else None
    checks = run_checks(inspection, study.overrides)
    return Rows(supplied, inspection.cohort, checks, exclusions, inspection.kept, inspection.analysed, potential)
