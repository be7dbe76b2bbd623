"""Step 5: read a run's report and download it."""

import streamlit as st

from ..core.report.downloads import DOWNLOADS
from ..core.store.runs import list_runs, run_document, run_file
from .shell.navigation import PagePlan, send_back
from .widgets import draft
from .widgets.document import show_sections
from .widgets.jobs import await_job


def results_page() -> None:
    st.title("Results")
    if finished := await_job("_job"):
        draft.update(_run=finished["run"])
    listed = draft.remembered("runs", draft.get("_run"), list_runs) if draft.get("_run") else list_runs()
    runs = {run.id: f"{run.title} · {run.finished:%d %b %Y %H:%M:%S}" for run in listed}
    if not runs:
        send_back("There are no results yet.", "Start with a cohort or an example", "home")
    start = list(runs).index(draft.get("_run")) if draft.get("_run") in runs else 0
    chosen = st.selectbox("Run", runs, index=start, format_func=runs.__getitem__, label_visibility="collapsed")
    if chosen != list(runs)[start]:
        draft.update(_run=chosen)
        st.rerun()
    with st.container(horizontal=True):
        for place, (name, label) in enumerate(DOWNLOADS.items()):
            st.download_button(
                label, run_file(chosen, name), name, type="secondary" if place else "primary", on_click="ignore"
            )
    show_sections(draft.remembered("document", chosen, lambda: run_document(chosen)).sections, f"section:{chosen}")


PAGE = PagePlan("results", "5. Results", "Validate a model", 50, results_page, "viewer")
