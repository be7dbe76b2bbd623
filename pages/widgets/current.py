"""The draft's cohort and models, or a pointer to the step that supplies them."""

from ...core.sources.cohorts import open_cohort
from ...core.sources.models import open_choice
from ...core.study.models import ModelChoice
from ...data.cohort import Cohort
from ...models.model import Model
from ..shell.navigation import send_back
from . import draft


def current_cohort() -> Cohort:
    if not (source := draft.get("cohort")) or not draft.get("event"):
        send_back("Start with a cohort: one row per patient, with what happened to them.", "Choose a cohort", "cohort")
    return draft.remembered("cohort", source, lambda: open_cohort(source))


def chosen_models() -> list[Model]:
    choices = [ModelChoice(**choice) for choice in draft.get("models", [])]
    key = [(choice.kind, choice.source) for choice in choices]
    return draft.remembered("models", key, lambda: [open_choice(choice) for choice in choices])


def current_models() -> list[Model]:
    if not (models := chosen_models()):
        send_back("Say which model is to be judged.", "Choose a model", "model")
    return models
