"""One model's record: what it is for, its evidence, and the committee's decisions."""

from datetime import date, timedelta

import streamlit as st

from ...core.governance import inventory
from ...core.governance.inventory import Standing
from ...core.governance.record import decision_blocks, decision_record, signature
from ...core.sharing.access import current_person
from ...core.store.decisions import APPROVALS, LONGEST_TEXT, RULINGS, decide
from ...core.store.runs import StoredRun, run_evidence
from ..shell.navigation import PagePlan, go_to, send_back, shown_refusal
from ..widgets import draft
from ..widgets.document import show_blocks
from ..widgets.downloads import logged_download
from ..widgets.standing import choose_model, run_label, status_badge
from ..widgets.text import literal


def review_page() -> None:
    st.title("Review and decide")
    if not (models := inventory.standings()):
        send_back("No model has been validated yet.", "Start with a cohort or an example", "home")
    model = choose_model(models)
    st.markdown(f"{status_badge(model)} {literal('Owner: ' + (model.listing.owner or 'not stated'))}")
    st.markdown(literal(f"Intended use: {model.listing.intended_use or 'not stated'}"))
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
    with st.expander("Edit name, owner and intended use"), st.form(f"details:{listing.key}", border=False):
        left, middle, right = st.columns([2, 1, 2])
        given = {
            "name": left.text_input("Name", listing.name, max_chars=200),
            "version": middle.text_input("Version", listing.version, max_chars=40),
            "owner": right.text_input("Owner", listing.owner, max_chars=200),
            "intended_use": st.text_area(
                "For which patients, and which decision?", listing.intended_use, max_chars=2000
            ),
        }
        if st.form_submit_button("Save details"):
            with shown_refusal():
                inventory.describe(listing.key, **given)
                st.rerun()


def _evidence(model: Standing) -> StoredRun:
    st.subheader("Evidence")
    # Pinned, so that a colleague's new run cannot slip under a decision that is being written.
    runs = {run.id: run for run in model.runs}
    run = runs.get(draft.get("_reviewed"), model.runs[0])
    chosen = st.selectbox("Run", runs, list(runs).index(run.id), lambda key: run_label(runs[key]))
    draft.update(_reviewed=chosen, _standing=model.listing.key)
    if chosen != run.id:
        st.rerun()
    if run != model.runs[0]:
        st.info("There is a later run of this model.")
    evidence = model.evidence if model.evidence and run == model.runs[0] else run_evidence(run.id)
    st.markdown(literal(evidence.in_words()))
    st.caption(literal(f"Run by {run.author} on {run.cohort_name}."))
    with st.container(horizontal=True):
        if st.button("Read the report"):
            draft.update(_run=run.id)
            go_to("results")
        waiting = model.status == "under review" or model.status in APPROVALS
        if current_person().may("analyst") and not waiting and st.button("Submit for review"):
            inventory.submit(model.listing.key)
            st.rerun()
        if current_person().may("analyst") and st.button("Rerun on a new extract"):
            go_to("monitor")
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
    signed = st.session_state.setdefault("decisions_signed", 0)
    with st.form(f"decide:{run.id}:{signed}"):
        ruling = st.radio("Decision", RULINGS, index=None, format_func=str.capitalize, horizontal=True)
        reasons = st.text_area("Reasons", max_chars=LONGEST_TEXT)
        conditions = st.text_area("Conditions, if any", max_chars=LONGEST_TEXT, height=68)
        left, right = st.columns(2)
        review = left.date_input("If approved, review by", date.today() + timedelta(days=365), min_value="today")
        reviewer = "" if current_person().signed_in else right.text_input("Reviewer's name", max_chars=200)
        st.caption("A decision is kept for good. A later one can take its place, but cannot erase it.")
        if st.form_submit_button("Sign the decision", type="primary"):
            if ruling is None:
                st.error("Choose a decision.")
                return
            with shown_refusal():
                due = review if ruling in APPROVALS else None
                decide(run.id, ruling, reasons, conditions=conditions, review_date=due, reviewer=reviewer)
                st.session_state["decisions_signed"] += 1
                st.rerun()


PAGE = PagePlan("review", "Review and decide", "Committee", 10, review_page, "viewer")
