"""Horizons, thresholds and subgroups, with the study read back in words."""

import streamlit as st

from ...core.intake.readback import read_back
from ...core.prediction.horizons import usual_times
from ...core.study.typed_lists import parse_horizons
from ...data.cohort import Cohort
from ...data.durations import Duration
from ...data.roles import Roles
from ...models.model import Model
from ..shell.navigation import shown_refusal
from ..widgets import draft
from ..widgets.current import other_columns
from ..widgets.text import literal
from ..widgets.typed_numbers import ask_numbers, forget_numbers
from .panel import Panel


def _essentials(cohort: Cohort, models: list[Model]) -> None:
    summary = st.container()
    roles = Roles(**{key: value for key, value in draft.settings().items() if key in Roles.model_fields})
    cells = iter(st.columns(4 if roles.time else 3))
    horizons = []
    if roles.time:
        with next(cells):
            horizons = _horizons(roles, models)
    with next(cells):
        _acting(models)
    several = {"options": other_columns(cohort), "placeholder": "For example sex"}
    draft.widget(next(cells).multiselect, "Subgroups to compare", "subgroups", [], **several)
    short = {"max_chars": 100, "placeholder": "For example death"}
    draft.widget(next(cells).text_input, "What to call the event", "outcome_label", "", **short)
    if horizons or not roles.time:
        first, repeated = next(iter(horizons), None), draft.get("repeated_rows") == "all"
        words = draft.remembered(
            "read back", (cohort, roles, first, repeated), lambda: read_back(cohort, roles, first, repeated=repeated)
        )
        summary.info(literal(words))
    else:
        summary.info("Say by when the risk is predicted, and the patients and their events are counted here.")


def _acting(models: list[Model]) -> None:
    if not models[0].gives_risk:
        side = "below" if draft.get("models")[0].get("direction") == "lower" else "above"
        about = f"The report says how many patients are flagged at or {side} each score, and how many events are found."
        ask_numbers(
            "At what score would you act?", "tier_cutoffs", percent=False, placeholder="For example 60", help=about
        )
    if any(model.gives_risk for model in models):
        about = "10% means that flagging ten patients is worth it to find one who has the event. The first leads."
        ask_numbers(
            "At what risk would you act? (%)", "thresholds", placeholder="For example 10, or 10, 20", help=about
        )
    else:
        forget_numbers("thresholds")


def _horizons(roles: Roles, models: list[Model]) -> list[Duration]:
    default = ", ".join(draft.get("horizons") or map(str, usual_times(models[0])[-1:]))
    label = "Risk by when? (horizon)"
    typed = draft.widget(st.text_input, label, "_horizons", default, placeholder="For example 5y, or 30d, 1y")
    texts, horizons = [], []
    with shown_refusal():
        horizons = [Duration.parse(text, roles.time_unit) for text in parse_horizons(typed or "")]
        texts = parse_horizons(typed or "")
    draft.update(horizons=texts)
    choices = [dict(choice) for choice in draft.get("models")]
    for choice, model in zip(choices, models, strict=True):
        if model.gives_risk and not model.times:
            choice["horizon"] = _own_horizon(model, choice.get("horizon"), texts)
    draft.update(models=choices)
    return horizons


def _own_horizon(model: Model, said: str | None, horizons: list[str]) -> str | None:
    """Risks that were said to be for five years do not become risks for three when the study's horizon changes."""
    if len(offered := [*dict.fromkeys([*horizons, *filter(None, [said])])]) < 2:
        return said
    question = literal(f"Which horizon are the risks of '{model.name}' for?")
    return draft.widget(st.selectbox, question, f"_horizon:{model.digest}", said, options=offered, index=None)


PANEL = Panel(0, None, _essentials)
