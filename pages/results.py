"""Step 5: read a run's report and download it."""

from functools import partial

import streamlit as st

from ..core.report.downloads import DOWNLOADS, zipped
from ..core.store.runs import list_runs, run_contents, run_document, run_file, run_files
from .shell.navigation import PagePlan, go_to, send_back
from .widgets import draft
from .widgets.document import show_sections
from .widgets.downloads import logged_download
from .widgets.jobs import await_job
from .widgets.standing import run_label


def results_page() -> None:
    st.title("Results")
    if finished := await_job("_job"):
        draft.update(_run=finished["run"])
    elif draft.get("_job_failed") == "_job":
        # Another study's report under the message would read as this one's result.
        draft.update(_job_failed=None)
        st.button("Show earlier results")
        return
    if not (runs := {run.id: run for run in list_runs()}):
        send_back("There are no results yet.", "Start with a cohort or an example", "home")
    start = draft.get("_run") if draft.get("_run") in runs else next(iter(runs))
    draft.update(_run=start)
    chosen = st.selectbox(
        "Run", runs, list(runs).index(start), lambda key: run_label(runs[key]), label_visibility="collapsed"
    )
    if chosen != start:
        draft.update(_run=chosen)
        st.rerun()
    with st.container(horizontal=True):
        _downloads(start)
        if st.button("Review and decide"):
            draft.update(_standing=runs[start].model, _reviewed=start)
            go_to("review")
    show_sections(draft.remembered("document", start, lambda: run_document(start)).sections, f"section:{start}")


def _downloads(run: str) -> None:
    kept, about = draft.remembered("files", run, lambda: run_files(run)), f"run {run}"
    (main, label), *others = [(name, label) for name, label in DOWNLOADS.items() if name in kept]
    logged_download(label, main, partial(run_file, run, main), about=about, type="primary")
    with st.popover("More formats"):
        for name, label in others:
            logged_download(label, name, partial(run_file, run, name), about=about, width="stretch")
        logged_download(
            "Tables and figures", "tables-and-figures.zip", partial(_parts, run), about=about, width="stretch"
        )


def _parts(run: str) -> bytes:
    return zipped(
        {name: content for name, content in run_contents(run).items() if name.startswith(("tables/", "figures/"))}
    )


PAGE = PagePlan("results", "5. Results", "Validate a model", 50, results_page, "viewer")
