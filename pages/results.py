"""Step 5: read a run's report and download it."""

import streamlit as st

from ..core.store.runs import list_runs
from .shell.navigation import PagePlan, beside_title, go_to, send_back
from .widgets import draft
from .widgets.current import changed_since, chosen_models
from .widgets.document import show_sections
from .widgets.jobs import await_job
from .widgets.reports import report_downloads, stored_document
from .widgets.standing import choose_run


def results_page() -> None:
    choice = beside_title("Results")
    waiting = bool(draft.get("_job"))
    if finished := await_job("_job"):
        draft.update(_run=finished["run"], _own_run=finished["run"], _ran_with=draft.get("_started_with"))
    elif waiting:
        # Another study's report under the message would read as this one's result.
        st.button("Show earlier results")
        return
    if not (runs := list_runs()):
        send_back("There are no results yet.", "Start with a cohort or an example", "home")
    with choice:
        run = choose_run("Run", "_run", runs, label_visibility="collapsed")
    if finished:
        draft.update(_standing=run.model, _reviewed=run.id)  # The committee's pages open on what was just run.
    own = run.id == draft.get("_own_run")
    in_hand = own and not changed_since(draft.get("_ran_with") or draft.settings())
    if not in_hand and (own or (draft.get("cohort") and draft.get("models"))):
        _not_in_hand(changed=own)
    with st.container(horizontal=True):
        report_downloads(run.id)
        if st.button("Review and decide"):
            draft.update(_standing=run.model, _reviewed=run.id)
            go_to("review")
        if in_hand and not draft.get("measured_at"):
            _look_closer()
    show_sections(stored_document(run.id).sections, run.id)


def _not_in_hand(*, changed: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if changed:
            st.warning("The study has been changed since this run. This report is for the settings that it had then.")
        else:
            st.info("This report is from another run, and may not have the settings now in steps 1 to 4.")
        if st.button("Check and run the study"):
            go_to("dynamic" if draft.get("measured_at") else "checks")


def _look_closer() -> None:
    """These pages work on the study in hand, so they are offered beside its report alone."""
    for model in chosen_models()[:1]:
        if model.recomputable and st.button("Explain the predictions"):
            go_to("explain")
        if model.gives_risk and st.button("Recalibrate"):
            go_to("update")


PAGE = PagePlan("results", "5. Results", "Validate a model", 50, results_page, "viewer")
