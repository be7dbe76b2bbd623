"""One model's record: what it is for, its evidence, and the committee's decisions."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import streamlit as st

from ...core.governance import inventory
from ...core.governance.inventory import Standing
from ...core.governance.record import decision_blocks, decision_record, signature
from ...core.sharing.access import current_person
from ...core.store.decisions import APPROVALS, LONGEST_TEXT, RULINGS, decide
from ...core.store.runs import StoredRun, run_evidence
from ..shell.navigation import PagePlan, beside_title, go_to, send_back, shown_refusal
from ..widgets import draft
from ..widgets.document import show_blocks
from ..widgets.downloads import logged_download
from ..widgets.standing import choose_model, choose_run, status_badge
from ..widgets.text import literal


def review_page() -> None:
    choice = beside_title("Review and decide")
    if not (models := inventory.standings()):
        send_back("No model has been validated yet.", "Start with a cohort or an example", "home")
    with choice:
        model = choose_model(models)
    owner, use = model.listing.owner or "not stated", model.listing.intended_use or "not stated"
    st.markdown(f"{status_badge(model)} {literal(f'Owner: {owner} · Intended use: {use}')}")
    if concerns := model.concerns(date.today()):
        st.warning(literal("\n".join(concerns)))
    if inventory.may_describe(model):
        _details(model)
    if model.decisions:
        _decisions(model)
    if not model.runs:
        st.info("There is no evidence yet. Validate the model on a cohort first.")
        return
    run = _evidence(model)
    if current_person().may("reviewer"):
        decided = any(decision.run == run.id for decision in model.decisions)
        with st.expander("Record another decision on this run") if decided else st.container():
            if not decided:
                st.subheader("Record a decision on this run")
            _decision_form(run)


def _details(model: Standing) -> None:
    listing = model.listing
    with st.expander("Edit name, owner and intended use"):

        def ask(make: Callable[..., Any], label: str, field: str, longest: int) -> str:
            # The key holds the present text, so that a colleague's change is not undone by a stale copy.
            present = getattr(listing, field)
            return draft.widget(make, label, f"_details:{listing.key}:{field}:{present}", present, max_chars=longest)

        left, middle, right = st.columns([2, 1, 2])
        given = {
            "name": ask(left.text_input, "Name", "name", 200),
            "version": ask(middle.text_input, "Version", "version", 40),
            "owner": ask(right.text_input, "Owner", "owner", 200),
            "intended_use": ask(st.text_area, "For which patients, and which decision?", "intended_use", 2000),
        }
        if st.button("Save details"):
            with shown_refusal():
                inventory.describe(listing.key, **given)
                draft.reset("_details:")
                st.rerun()


def _evidence(model: Standing) -> StoredRun:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.subheader("Evidence", width="content")
        run = choose_run("Run", "_reviewed", model.runs, label_visibility="collapsed")
    if run != model.runs[0]:
        st.info("There is a later run of this model.")
    evidence = model.evidence if model.evidence and run == model.runs[0] else run_evidence(run.id)
    st.markdown(literal(evidence.in_words()))
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Read the report"):
            draft.update(_run=run.id)
            go_to("results")
        waiting = model.status == "under review" or model.status in APPROVALS
        if current_person().may("analyst") and not waiting and st.button("Submit for review"):
            inventory.submit(model.listing.key)
            st.rerun()
        if current_person().may("analyst") and st.button("Rerun on a new extract"):
            draft.update(_repeated=run.id, _rerunning=True)
            go_to("monitor")
        st.caption(literal(f"Run by {run.author}."))
    return run


def _decisions(model: Standing) -> None:
    latest, *earlier = model.decisions
    st.subheader("Latest decision")
    show_blocks(decision_blocks(latest), "decision")
    st.caption(f"Bound to run {latest.run[:8]}, whose report has the hash {latest.report_hash[:16]}.")
    logged_download("Download the decision record", "decision.pdf", lambda: decision_record(latest.run))
    for place, decision in enumerate(earlier):
        with st.expander(literal(f"Earlier: {decision.ruling}, by {signature(decision)}")):
            show_blocks(decision_blocks(decision), f"decision:{place}")


def _decision_form(run: StoredRun) -> None:
    key = f"_decision:{run.id}"
    shown = {"options": RULINGS, "index": None, "format_func": str.capitalize, "horizontal": True}
    ruling = draft.widget(st.radio, "Decision", f"{key}:ruling", label_visibility="collapsed", **shown)
    text: dict[str, Any] = {"max_chars": LONGEST_TEXT, "height": 90}
    reasons = draft.widget(st.text_area, "Reasons", f"{key}:reasons", "", **text)
    conditions, due, reviewer = "", None, ""
    if ruling == "approved with conditions":
        conditions = draft.widget(st.text_area, "Conditions", f"{key}:conditions", "", **text)
    left, right = st.columns(2)
    if not current_person().signed_in:
        reviewer = draft.widget(left.text_input, "Reviewer's name", f"{key}:reviewer", "", max_chars=200)
    if ruling in APPROVALS:
        cell, in_a_year = left if current_person().signed_in else right, date.today() + timedelta(days=365)
        due = draft.widget(cell.date_input, "Review again by", f"{key}:due", in_a_year, format="YYYY-MM-DD")
    st.caption("A decision is kept for good. A later one can take its place, but cannot erase it.")
    if st.button("Sign the decision", type="primary"):
        if ruling is None:
            st.error("Choose a decision.")
            return
        with shown_refusal():
            decide(run.id, ruling, reasons, conditions=conditions, review_date=due, reviewer=reviewer)
            draft.reset(key)
            st.rerun()


PAGE = PagePlan("review", "Review and decide", "Committee", 10, review_page, "viewer")
