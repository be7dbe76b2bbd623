"""Step 5: read a run's report and download it."""

import streamlit as st

from ..core.store.runs import list_runs
from .shell.navigation import PagePlan, go_to, send_back
from .widgets import draft
from .widgets.current import chosen_models
from .widgets.document import show_sections
from .widgets.jobs import await_job
from .widgets.reports import report_downloads, stored_document
from .widgets.standing import run_label


def results_page() -> None:
    heading, choice = st.columns([1, 6], vertical_alignment="center")
    heading.title("Results")
    if finished := await_job("_job"):
        draft.update(_run=finished["run"], _own_run=finished["run"])
    elif draft.get("_job_failed") == "_job":
        # Another study's report under the message would read as this one's result.
        draft.update(_job_failed=None)
        st.button("Show earlier results")
        return
    if not (runs := {run.id: run for run in list_runs()}):
        send_back("There are no results yet.", "Start with a cohort or an example", "home")
    start = draft.get("_run") if draft.get("_run") in runs else next(iter(runs))
    draft.update(_run=start)
    chosen = choice.selectbox(
        "Run", runs, list(runs).index(start), lambda key: run_label(runs[key]), label_visibility="collapsed"
    )
    if chosen != start:
        draft.update(_run=chosen)
        st.rerun()
    with st.container(horizontal=True):
        report_downloads(start)
        if st.button("Review and decide"):
            draft.update(_standing=runs[start].model, _reviewed=start)
            go_to("review")
        if start == draft.get("_own_run") and not draft.get("measured_at"):
            _look_closer()
    show_sections(stored_document(start).sections, start)


def _look_closer() -> None:
    """These pages work on the study in hand, so they are offered beside its report alone."""
    for model in chosen_models()[:1]:
        if model.recomputable and st.button("Explain the predictions"):
            go_to("explain")
        if model.gives_risk and st.button("Recalibrate"):
            go_to("update")


PAGE = PagePlan("results", "5. Results", "Validate a model", 50, results_page, "viewer")
