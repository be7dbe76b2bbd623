"""Develop a model by a recipe."""

from functools import partial
from typing import Any

import streamlit as st

from ...core.jobs.jobs import start_job
from ...core.sources.references import STORED
from ...core.store.models import find_model
from ...core.study.data import END_DATES, DataSettings
from ...core.study.typed_lists import parse_horizons
from ...data.cohort import Cohort
from ..shell.navigation import PagePlan, go_to, next_step
from ..widgets import draft
from ..widgets.claims import claims_form, scoring_form
from ..widgets.cohorts import second_cohort
from ..widgets.current import current_cohort, other_columns
from ..widgets.document import show_sections
from ..widgets.jobs import await_job
from ..widgets.models.sources import model_download, opened_model, validate_elsewhere
from ..widgets.reports import report_downloads, stored_document, stored_files
from ..widgets.text import literal
from ..widgets.typed_numbers import ask_numbers

_BUDGETS = {"quick": "Quick trial", "default": "Standard (minutes)", "paper": "The papers' full counts (up to hours)"}
_RESAMPLERS = {"": "As the recipe says", "smote": "SMOTE", "undersample": "Undersampling"}
_FILES = {
    "formula.yaml": "Formula",
    "comparator.yaml": "Plain regression",
    "claims.yaml": "Claims definition",
}


def develop_page() -> None:
    from ...core.development.form import typed_recipe, why_not_ready
    from ...models.training.recipe import read_recipe, recipe_files

    st.title("Develop a model")
    if finished := await_job("_develop_job"):
        draft.update(_developed=finished, _run=finished["run"])
    if (developed := draft.get("_developed")) and find_model(developed["model"].removeprefix(STORED)):
        _outcome(developed["run"], developed["model"])
        return
    recipes = draft.remembered("recipes", None, lambda: {name: read_recipe(name) for name in recipe_files()})
    name, budget = _ask_recipe({name: recipe.about for name, recipe in recipes.items()})
    if name == "claims-nowcast" and draft.widget(st.toggle, "Start from a table of coded events", "_claims", False):
        cohort, settings = claims_form()
    elif draft.get("cohort") and draft.get("event"):
        cohort = current_cohort()
        settings = _cohort_form(cohort, dynamic=bool(recipes[name].admission))
    else:
        if next_step("Choose a cohort", note="One row per patient, with what happened to them."):
            _choose_cohort(name)
        return
    settings |= _more_options(cohort, name)
    with st.expander("Edit the recipe"):
        own = recipe_files()[name].read_text(encoding="utf-8")
        text = draft.widget(st.text_area, "Its steps", f"_recipe:{name}", own, height=420)
    recipe = draft.remembered("recipe", (name, text), lambda: typed_recipe(text, name))
    if next_step("Develop the model", waiting_for=why_not_ready(recipe, settings)):
        _start(settings | {"recipe": recipe.model_dump(mode="json"), "budget": budget})


def _ask_recipe(about: dict[str, str]) -> tuple[str, str]:
    """Its name, and the effort to spend."""
    from ...core.development.examples import example_settings

    st.caption("A recipe chooses variables and a learner on some patients, and judges the result on the others.")
    left, middle, right = st.columns([3, 2, 1.5], vertical_alignment="bottom")
    titles = {name: name.replace("-", " ").capitalize() for name in about}
    name = draft.choice(left.selectbox, "Recipe", "_recipe", titles, _usual_recipe())
    budget = draft.choice(middle.selectbox, "Effort", "_budget", _BUDGETS, "default")
    st.caption(literal(about[name]))
    if right.button("Try it on an example", width="stretch"):
        _start(example_settings(name))
    return name, budget


def _usual_recipe() -> str:
    return "parsimonious-survival" if _has_follow_up() else "tiered-risk"


def _choose_cohort(recipe: str | None) -> None:
    """Unless the user picked a recipe, the one offered on their return is the usual one for that cohort."""
    draft.update(_purpose="develop", _recipe=None if recipe == _usual_recipe() else recipe)
    go_to("cohort")


def _has_follow_up() -> bool:
    return any(map(draft.get, ("time", *END_DATES)))


def _start(settings: dict[str, Any]) -> None:
    from ...core.development.form import job_settings

    draft.update(_purpose=None, _develop_job=start_job("develop", job_settings(settings)))
    st.rerun()


def _cohort_form(cohort: Cohort, *, dynamic: bool) -> dict[str, Any]:
    settings = {key: value for key, value in draft.settings().items() if key in DataSettings.model_fields}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(literal(f"Predict '{draft.get('event')}' in {cohort.name}"), width="content")
        if st.button("Change the cohort"):
            _choose_cohort(draft.get("_recipe"))
    names = [name for name in cohort.kinds if name not in map(draft.get, ("id", "event", "time"))]
    if _has_follow_up():
        label, example = "Risk by when? (horizon)", "For example 5y, or 30d"
        settings["horizons"] = parse_horizons(draft.widget(st.text_input, label, "_horizons", "", placeholder=example))
    label = "Columns that would not be known when predicting"
    settings["exclude"] = draft.widget(st.multiselect, label, "_exclude", [], options=names, placeholder="None")
    if dynamic:
        left, middle, right = st.columns(3)
        choose = partial(draft.widget, index=None, placeholder="None")
        settings["measured_at"] = choose(left.selectbox, "When each row was measured", "_measured", options=names)
        settings["landmark_step"] = draft.widget(middle.text_input, "Predict every", "_every", "", placeholder="1d")
        severities = [*names, draft.get("event")]
        settings["severity"] = choose(right.selectbox, "Severity, as numbers", "_severity", options=severities)
        if settings["measured_at"] and not settings.get("competing_values"):
            label = "Code of the patients who were still at risk when follow-up ended"
            settings["censored_value"] = draft.widget(st.text_input, label, "_censored", "")
    with st.expander("Validate it on a second cohort too", bool(draft.get("_external"))):
        return settings | {"external": second_cohort("A file with the same columns", "_external")}


def _more_options(cohort: Cohort, name: str) -> dict[str, Any]:
    keep_rows = "Let KNN or SVM win, although its model file holds patient rows"
    with st.expander("More options"):
        return {
            "model_name": draft.widget(st.text_input, "Name of the model", "_model_name", "", placeholder=name),
            "thresholds": ask_numbers("At what risk would you act? (%)", "thresholds"),
            "subgroups": draft.widget(st.multiselect, "Subgroups", "subgroups", [], options=other_columns(cohort)),
            "resample": draft.choice(st.selectbox, "Balance a yes or no outcome", "_resample", _RESAMPLERS),
            "allow_patient_data": draft.widget(st.checkbox, keep_rows, "_keep_rows", False),
        }


def _outcome(run: str, model: str) -> None:
    with st.container(horizontal=True):
        report_downloads(run, _FILES, primary=False)
        model_download(opened_model(model))
        if st.button("Develop another model"):
            draft.update(_developed=None)
            st.rerun()
    note = "The model is registered, and can be chosen wherever a model is asked for."
    if next_step("Validate it on another cohort", note=note):
        validate_elsewhere(model)
    if "claims.yaml" in stored_files(run):
        scoring_form(run, model)
    show_sections(stored_document(run).sections, run)


PAGE = PagePlan("develop", "Develop a model", "Build or use a model", 10, develop_page)
