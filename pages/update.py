"""Adjust the model under review to the cohort, and save the result as a new version."""

import streamlit as st

from ..core.assumptions.versions import read_updating, save_new_version, why_nothing_to_save
from ..core.jobs.jobs import start_job
from ..core.store.models import stored_model_file
from ..core.store.runs import run_file
from ..core.study.study import Study
from .shell.navigation import PagePlan
from .widgets import draft
from .widgets.current import current_cohort, current_models, current_study
from .widgets.downloads import logged_download, patient_download
from .widgets.jobs import await_job
from .widgets.reports import report_downloads, show_section
from .widgets.text import literal

_CHOICES = {
    "auto": "As far as the data support",
    "baseline": "The baseline only",
    "slope": "Baseline and slope",
    "refit": "Refit its inputs",
}


def update_page() -> None:
    st.title("Update the model")
    cohort, model = current_cohort(), current_models()[0]
    if finished := await_job("_update_job"):
        draft.update(_updated=[draft.get("_updating"), finished["run"]])
    st.write(literal(f"Adjust {model.title or model.name} to the patients of {cohort.name}. The original is kept."))
    step = draft.widget(
        st.radio,
        "How far?",
        "_update",
        "auto",
        options=_CHOICES,
        format_func=_CHOICES.get,
        horizontal=True,
        help="The first choice takes the smallest change that a closed test supports.",
    )
    study = current_study(update=step)
    settings = study.model_dump(mode="json")
    done, run = draft.get("_updated") or (None, "")
    if done == settings:
        _show(study, run)
    elif st.button("Update", type="primary"):
        draft.update(_updating=settings, _update_job=start_job("validate", {"study": settings}))
        st.rerun()


def _show(study: Study, run: str) -> None:
    with st.container(horizontal=True):
        report_downloads(run, primary=False)
    show_section(run, "updating")
    results = draft.remembered("updated", run, lambda: run_file(run, "results.json"))
    if (updating := read_updating(results)) is None or why_nothing_to_save(updating):
        return
    name = st.text_input("Name of the new version", max_chars=100, placeholder="The same as its parent")
    if st.button("Save as a new version", type="primary"):
        st.session_state["saved version"] = (run, *save_new_version(study, results, name))
    if (saved := st.session_state.get("saved version")) and saved[0] == run:
        _, model, stored = saved
        st.success(
            literal(f"Saved as {stored.name}, version {stored.version}. Validate it on other patients before use.")
        )
        download = patient_download if getattr(model, "holds_patient_data", False) else logged_download
        download(
            "Download the model",
            f"model{model.suffix}",
            stored_model_file(stored.digest).read_bytes,
            about=stored.digest,
        )


PAGE = PagePlan("update", "Update the model", "Look closer", 20, update_page)
