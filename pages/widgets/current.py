"""The draft's cohort and models, or a pointer to the step that supplies them."""

from typing import Any

import streamlit as st

from ...core.intake.preparation import Preparation, eligible_cohort, prepare
from ...core.intake.typed_rules import amended_mapping
from ...core.sources.cohorts import open_cohort
from ...core.sources.models import open_choice
from ...core.study.data import DataSettings
from ...core.study.models import ModelChoice
from ...core.study.study import Study, make_study
from ...data.cohort import Cohort
from ...data.errors import InputError
from ...data.mapping.proposals import open_questions
from ...data.mapping.rules import ColumnRule
from ...data.specifications import specify
from ...data.variables import Variable
from ...models.model import Model
from ...validation.resampling import DEFAULT_SEED
from ..shell.navigation import send_back
from . import draft
from .controls import advice


def data_settings(**changes: Any) -> DataSettings:
    """The draft's reading, mapping and roles."""
    given = {key: value for key, value in draft.settings().items() if key in DataSettings.model_fields}
    return specify(DataSettings, given | changes, "These settings do not fit")


def supplied_cohort() -> Cohort:
    """The file as read, which is what `prepare` takes."""
    if not (source := draft.get("cohort")) or not draft.get("event"):
        send_back("Start with a cohort: one row per patient, with what happened to them.", "Choose a cohort", "cohort")
    return draft.remembered("cohort", source, lambda: open_cohort(source, data_settings()))


def current_cohort() -> Cohort:
    """Its eligible rows, with the mapped and derived columns: what pages offer and describe."""
    supplied, settings, inputs = supplied_cohort(), data_settings(), chosen_inputs()
    seed = draft.get("seed", DEFAULT_SEED)
    try:
        key = (settings, inputs, seed)
        return draft.remembered("eligible", key, lambda: eligible_cohort(settings, supplied, inputs, seed)[0])
    except InputError as error:
        send_back(advice(error), "Correct the mapping", "mapping")


def other_columns(cohort: Cohort) -> list[str]:
    """Those that describe a patient: not the id, the outcome, the follow-up or a date."""
    roles = [draft.get(role) for role in ("id", "event", "time")]
    return [name for name, kind in cohort.kinds.items() if name not in roles and kind != "date"]


def chosen_models() -> list[Model]:
    choices = [ModelChoice(**choice) for choice in draft.get("models", [])]
    key = [choice.model_copy(update={"horizon": None}) for choice in choices]
    return draft.remembered("models", key, lambda: [open_choice(choice) for choice in choices])


def chosen_inputs() -> dict[str, Variable]:
    return {name: variable for model in chosen_models() for name, variable in model.inputs.items()}


def current_models() -> list[Model]:
    if not (models := chosen_models()):
        send_back("Say which model is to be judged.", "Choose a model", "model")
    return models


def current_study(**changes: Any) -> Study:
    """The draft as a study that can be run."""
    supplied_cohort()
    current_models()
    if draft.get("time") and not draft.get("horizons"):
        send_back("Say by when the risk is predicted.", "Design the study", "study")
    return make_study(draft.settings() | changes)


def changed_since(earlier: dict[str, Any]) -> bool:
    """Whether the draft is no longer the study of these settings. Merely opening a page writes its defaults."""
    try:
        return earlier != draft.settings() and make_study(earlier) != make_study(draft.settings())
    except InputError:
        return True


def current_preparation() -> Preparation:
    """The study's checks, and the rows that can be analysed."""
    study = current_study()
    with st.spinner("Checking the cohort"):
        return draft.remembered("checks", study, lambda: prepare(study, supplied_cohort(), current_models()))


def amend_mapping(changes: dict[str, ColumnRule]) -> None:
    draft.update(mapping=amended_mapping(data_settings(), changes))


def step_after_mapping() -> tuple[str, str]:
    """The page for which the cohort and model were brought, and what is done there."""
    return ("dynamic", "follow patients") if draft.get("_purpose") == "follow" else ("study", "design the study")


def step_after_model() -> str:
    """The mapping step is passed over when the columns fit the models as they are."""
    cohort, inputs = current_cohort(), chosen_inputs()
    unmatched = draft.remembered("unmatched", (cohort, inputs), lambda: open_questions(cohort, inputs))
    return "mapping" if unmatched else step_after_mapping()[0]
