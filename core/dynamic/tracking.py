"""Every patient's risk at every landmark. What this gives is patient-level, and never enters a report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...data.checks.check import Finding
from ...data.cohort import Cohort
from ...data.columns import match_names
from ...data.durations import Duration
from ...data.errors import InputError, quoted
from ...data.landmarks import History, LandmarkTable, landmark_table
from ...data.mapping.rules import Shaping
from ...models.column import ColumnModel
from ...models.model import Model
from ...validation.arrays import Flags, Floats
from ..explanations.one_patient import place_of_identifier
from ..intake.candidates import Candidate, candidates_of
from ..intake.horizons import on_horizons
from ..intake.inputs import inspect_inputs
from ..intake.outcomes import with_outcome
from ..prediction.files import csv_bytes
from ..sources.cohorts import open_cohort
from ..sources.models import open_choice
from ..study.data import END_DATES, DataSettings
from ..study.explanation import ExplanationSettings
from ..study.study import Study, make_study
from .landmarks import chosen_landmarks
from .records import Records, read_records

_SETTINGS = {
    *("format", "cohort", "categorical", "models", "id", "event", "event_value", "competing_values", "time"),
    *("time_unit", "horizons", "thresholds", "subgroups", "bootstrap", "seed", "min_cell", "title", "outcome_label"),
    *("model_name", "model_time_unit", "index_date", *END_DATES),
    *Shaping.model_fields,
    *(ExplanationSettings.model_fields.keys() - DataSettings.model_fields.keys()),
}
# These change who is analysed, so they must be refused rather than passed over.
_NEVER_DROPPED = {"eligibility", "weight", "data_rules"}


@dataclass(frozen=True, eq=False)
class Tracking:
    """`table` holds the landmarks that have a prediction, `predictions` has a column for each window, and `groups`
    the subgroup columns as known at each landmark. `unpredicted` counts the landmarks left out for want of an input."""

    study: Study
    cohort: Cohort
    candidate: Candidate
    records: Records
    history: History
    table: LandmarkTable
    predictions: Floats
    groups: pd.DataFrame
    unpredicted: int
    doubts: list[Finding]

    @property
    def windows(self) -> list[Duration]:
        return [self.study.duration(time) for time in self.study.horizon_times()]

    @property
    def lead(self) -> int:
        """The window that alerts and trajectories are about: the first that the model has a risk for."""
        return next((place for place, window in enumerate(self.windows) if self.candidate.has_risk(window)), 0)

    @property
    def is_risk(self) -> bool:
        return self.candidate.has_risk(self.windows[self.lead])

    @property
    def thresholds(self) -> list[float]:
        return list(dict.fromkeys((*self.study.thresholds, *self.study.alert_thresholds)))

    @property
    def direction(self) -> float:
        """-1 for a column in which lower is worse. Thresholds and charts keep the column's own scale."""
        model = self.candidate.model
        return -1.0 if isinstance(model, ColumnModel) and model.factor < 0 else 1.0

    @cached_property
    def shown(self) -> Floats:
        """The predictions for the leading window, as the user knows them."""
        return self.direction * self.predictions[:, self.lead]

    def alerted(self, threshold: float) -> Flags:
        return self.predictions[:, self.lead] >= self.direction * threshold

    def judged(self, window: float) -> Flags:
        """The rows to validate together. If no landmark has a full window, all stay, and each measure says so."""
        full = self.table.has_full_window(window)
        return full if full.any() else ~full

    def find_patient(self, identifier: str) -> int:
        patient = place_of_identifier(self.records.identifiers, identifier)
        if patient is None or patient not in self.table.outcome.patient:
            raise InputError("No patient with a prediction has that identifier. Check it.")
        return patient

    def frame(self) -> pd.DataFrame:
        """A row for each patient and landmark, with the prediction for each window."""
        columns = {
            "patient": pd.Categorical(self.records.identifiers).take(self.table.outcome.patient),
            f"landmark ({self.study.time_unit})": self.table.landmark,
        }
        for window, values in zip(self.windows, self.direction * self.predictions.T, strict=True):
            columns[f"risk within {window}" if self.candidate.has_risk(window) else "score"] = values
        return pd.DataFrame(columns)

    def csv(self) -> bytes:
        return csv_bytes(self.frame())


def track(study: Study, cohort: Cohort | None = None, models: Sequence[Model] | None = None) -> Tracking:
    """Predict at each landmark from what was known by then."""
    _refuse_unsuitable(study)
    candidate = candidates_of(study, models or [open_choice(choice) for choice in study.models])[0]
    model, supplied = candidate.model, cohort or open_cohort(study.cohort, study)
    if model.gives_risk and study.alert_thresholds:
        raise InputError(f"'{model.name}' gives risks, so a threshold is between 0 and 1. Write 10% as 0.1.")
    inputs = inspect_inputs(supplied, study, [model], keep_gaps=True)
    mapped = inputs.accepted()
    roles = (study.id, study.event, study.time, study.measured_at, study.start, *study.date_columns(), *study.subgroups)
    spelled = match_names([name for name in roles if name and name not in mapped.kinds], mapped.kinds)
    mapped = with_outcome(study, mapped.with_columns({name: mapped.column(at) for name, at in spelled.items()}))
    records = read_records(study, mapped, study.subgroups)
    history = records.history(model.read_inputs(mapped))
    landmarks = chosen_landmarks(study, history)
    table = landmark_table(history, landmarks, _defaults(model))
    if not len(table):
        raise InputError("No patient has a record and is still followed at any landmark. Choose earlier landmarks.")
    table = replace(table, outcome=on_horizons(table.outcome, study.horizon_times(), table.landmark))
    predictions = candidate.predict(table.inputs, [study.duration(time) for time in study.horizon_times()])
    predicted = np.flatnonzero(np.isfinite(predictions).all(axis=1))
    if not len(predicted):
        raise InputError(f"No patient has every input of '{model.name}' by any landmark. Check those columns.")
    groups = landmark_table(records.history(mapped.frame(study.subgroups)), landmarks).inputs
    return Tracking(
        study=study,
        cohort=supplied,
        candidate=candidate,
        records=records,
        history=history,
        table=table.take(predicted),
        predictions=predictions[predicted],
        groups=groups.iloc[predicted].reset_index(drop=True),
        unpredicted=len(table) - len(predicted),
        doubts=inputs.published_doubts,
    )


def dynamic_study(settings: dict[str, Any], model: Model) -> Study:
    """From settings that were drafted for an ordinary validation: those that apply, and the model under review."""
    wanted = (_SETTINGS | _NEVER_DROPPED) - {"alert_thresholds" if model.gives_risk else "thresholds"}
    kept = {key: value for key, value in settings.items() if key in wanted}
    return make_study(kept | {"models": settings["models"][:1]})


def _refuse_unsuitable(study: Study) -> None:
    if len(study.models) > 1:
        raise InputError("Dynamic risk follows one model at a time. Give one --model, --risk or --score.")
    if unused := sorted(set(study.model_dump(exclude_defaults=True)) - _SETTINGS):
        raise InputError(f"Dynamic risk has no use for the settings {quoted(unused)}. Remove them.")


def _defaults(model: Model) -> dict[str, float | str | None]:
    return {
        name: variable.levels[variable.place_of(variable.default)] if variable.levels else variable.default
        for name, variable in model.inputs.items()
        if variable.default is not None
    }
