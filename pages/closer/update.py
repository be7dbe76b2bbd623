"""Adjust the model under review to the cohort, and save the result as a new version."""

import streamlit as st

from ...core.assumptions.versions import read_updating, save_new_version, why_nothing_to_save
from ...core.jobs.jobs import start_job
from ...core.store.models import find_model
from ...core.store.runs import run_file
from ...core.study.study import Study
from ..shell.navigation import PagePlan, next_step
from ..widgets import draft
from ..widgets.current import current_cohort, current_models, current_study
from ..widgets.jobs import await_job
from ..widgets.models.sources import model_download, opened_model, validate_elsewhere
from ..widgets.reports import report_downloads, show_section
from ..widgets.text import literal

_CHOICES = {
    "auto": ("As far as the data support", "The smallest change, if any, that fits these patients as well as a refit."),
    "baseline": ("The baseline only", "Moves every risk up or down, so that their average is right."),
    "slope": ("Baseline and slope", "Also spreads the risks out, or draws them together."),
    "refit": ("Refit its inputs", "Also weighs each input anew. This needs the most events."),
}


def update_page() -> None:
    st.title("Recalibrate or update the model")
    cohort, model = current_cohort(), current_models()[0]
    if finished := await_job("_update_job"):
        draft.update(_updated=[draft.get("_updating"), finished["run"]])
    st.write(literal(f"Adjust {model.title or model.name} to the patients of {cohort.name}. The original is kept."))
    labels = {choice: label for choice, (label, _) in _CHOICES.items()}
    step = draft.choice(st.radio, "How far?", "_update", labels, horizontal=True)
    st.caption(_CHOICES[step][1])
    study = current_study(update=step)
    settings = study.model_dump(mode="json")
    done, run = draft.get("_updated") or (None, "")
    if done == settings:
        _show(study, run)
    elif next_step("Update the model", note="This also validates it again, and writes a new report."):
        draft.update(_updating=settings, _update_job=start_job("validate", {"study": settings}))
        st.rerun()


def _show(study: Study, run: str) -> None:
    with st.container(horizontal=True):
        report_downloads(run, primary=False)
    show_section(run, "updating")
    updating = draft.remembered("updated", run, lambda: read_updating(run_file(run, "results.json")))
    if updating and not why_nothing_to_save(updating):
        with st.bottom, st.container(horizontal=True, vertical_alignment="center"):
            _save(study, run)


def _save(study: Study, run: str) -> None:
    saved_from, digest = draft.get("_new_version") or (None, "")
    if saved_from == run and (stored := find_model(digest)):
        if st.button("Validate it on another cohort", type="primary"):
            validate_elsewhere(stored.source)
        model_download(opened_model(stored.source))
        st.write(
            literal(f"Saved as {stored.name}, version {stored.version}. Validate it on other patients before use.")
        )
        return
    saving = st.button("Save as a new version", type="primary")
    hint = "A new name (optional)"
    box = {"max_chars": 100, "width": 360, "label_visibility": "collapsed", "placeholder": hint}
    name = draft.widget(st.text_input, "Name of the new version", "_version_name", "", **box)
    if saving:
        draft.update(_new_version=[run, save_new_version(study, run_file(run, "results.json"), name)[1].digest])
        st.rerun()


PAGE = PagePlan("update", "Update the model", "Look closer", 20, update_page)
