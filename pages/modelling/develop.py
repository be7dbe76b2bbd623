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
from ..widgets.current import current_cohort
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
    from ...core.development.examples import example_settings
    from ...core.development.form import typed_recipe, why_recipe_misfits
    from ...models.training.recipe import read_recipe, recipe_files

    st.title("Develop a model")
    if finished := await_job("_develop_job"):
        draft.update(_developed=finished, _run=finished["run"])
    if (developed := draft.get("_developed")) and find_model(developed["model"].removeprefix(STORED)):
        _outcome(developed)
        return
    st.caption("A recipe chooses variables and a learner on some patients, and judges the result on the others.")
    recipes = draft.remembered("recipes", None, lambda: {name: read_recipe(name) for name in recipe_files()})
    usual = "parsimonious-survival" if _has_follow_up() else "tiered-risk"
    left, middle, right = st.columns([3, 2, 1.5], vertical_alignment="bottom")
    name = draft.widget(left.selectbox, "Recipe", "_recipe", usual, options=list(recipes), format_func=_in_words)
    name = name or usual
    budget = draft.widget(middle.selectbox, "Effort", "_budget", "default", options=_BUDGETS, format_func=_BUDGETS.get)
    st.caption(literal(recipes[name].about))
    if right.button("Try it on an example", width="stretch"):
        _start(example_settings(name))
    if name == "claims-nowcast" and draft.widget(st.toggle, "Start from a table of coded events", "_claims", False):
        cohort, settings = claims_form()
    elif not (draft.get("cohort") and draft.get("event")):
        if next_step("Choose a cohort", note="One row per patient, with what happened to them."):
            draft.update(_purpose="develop", _recipe=None if name == usual else name)
            go_to("cohort")
        return
    else:
        cohort = current_cohort()
        settings = _cohort_form(cohort, bool(recipes[name].admission))
    text = recipe_files()[name].read_text(encoding="utf-8")
    settings |= _options(cohort, name, text)
    has_follow_up = any(map(settings.get, ("time", *END_DATES)))
    misfit = why_recipe_misfits(recipes[name], has_follow_up=has_follow_up) if settings["recipe"] == text else ""
    if next_step("Develop the model", waiting_for=misfit):
        recipe = typed_recipe(settings["recipe"], name)
        _start(settings | {"recipe": recipe.model_dump(mode="json"), "budget": budget})


def _has_follow_up() -> bool:
    return any(map(draft.get, ("time", *END_DATES)))


def _in_words(recipe: str) -> str:
    return recipe.replace("-", " ").capitalize()


def _start(settings: dict[str, Any]) -> None:
    from ...core.development.form import job_settings

    draft.update(_purpose=None, _develop_job=start_job("develop", job_settings(settings)))
    st.rerun()


def _cohort_form(cohort: Cohort, dynamic: bool) -> dict[str, Any]:
    settings = {key: value for key, value in draft.settings().items() if key in DataSettings.model_fields}
    st.subheader(literal(f"On {cohort.name}"))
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


def _options(cohort: Cohort, name: str, text: str) -> dict[str, Any]:
    with st.expander("More options"):
        settings = {
            "resample": draft.widget(
                st.selectbox,
                "Balance a yes or no outcome",
                "_resample",
                "",
                options=list(_RESAMPLERS),
                format_func=_RESAMPLERS.get,
            ),
            "model_name": draft.widget(st.text_input, "Name of the model", "_model_name", "", placeholder=name),
            "thresholds": ask_numbers("At what risk would you act? (%)", "thresholds"),
            "subgroups": draft.widget(
                st.multiselect, "Subgroups to compare", "subgroups", [], options=list(cohort.kinds)
            ),
            "allow_patient_data": draft.widget(
                st.checkbox, "Let KNN or SVM win, although its model file holds patient rows", "_keep_rows", False
            ),
        }
    with st.expander("Edit the recipe"):
        return settings | {"recipe": draft.widget(st.text_area, "Its steps", f"_recipe:{name}", text, height=420)}


def _outcome(developed: dict[str, Any]) -> None:
    run = developed["run"]
    st.success("The model is registered, and can be chosen wherever a model is asked for.")
    with st.container(horizontal=True):
        report_downloads(run, _FILES)
        model_download(opened_model(developed["model"]))
        if st.button("Validate it on another cohort"):
            validate_elsewhere(developed["model"])
        if st.button("Develop another model"):
            draft.update(_developed=None)
            st.rerun()
    if "claims.yaml" in stored_files(run):
        scoring_form(run, developed["model"])
    show_sections(stored_document(run).sections, run)


PAGE = PagePlan("develop", "Develop a model", "Build or use a model", 10, develop_page)
