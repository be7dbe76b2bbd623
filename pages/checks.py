"""Step 4: every finding of the data checks, at once."""

import streamlit as st

from ..core.analyses.patients.quality import missingness
from ..core.jobs.jobs import start_job
from ..core.privacy import Privacy
from ..core.report.document import Bullets, Table
from ..core.report.sections.patients.quality import missingness_figure
from ..data.checks.check import Finding
from .shell.navigation import PagePlan, go_to, next_step
from .widgets import draft
from .widgets.current import amend_mapping, current_preparation
from .widgets.document import show_blocks
from .widgets.sample_size import show_sample_size
from .widgets.text import literal

MOST_SHOWN = 40
_ON_THIS_SCREEN = {
    "duplicate_ids": ("Say which of a patient's rows to keep.", "cohort"),
    "undeclared_ids": ("Name it as the patient id, and say which of a patient's rows to keep.", "cohort"),
    "outcome_coding": ("Say what each code means, or take it as not known.", "cohort"),
    "time_unit": ("Check the unit of follow-up.", "cohort"),
    "ambiguous_format": ("Say how the file is written, and bring it in again.", "cohort"),
    "missing_column": ("Choose its column.", "mapping"),
    "unknown_level": ("Say what each level means.", "mapping"),
    "too_many_groups": ("Cut it into bands.", "mapping"),
    "backwards": (
        "Check the code for the event. If higher means healthier, add its reverse as a new column.",
        "mapping",
    ),
}
"""For findings whose own advice names options of the command line: what to do here, and on which page."""


def checks_page() -> None:
    st.title("Data checks")
    prepared = current_preparation()
    study = prepared.study
    stops = [finding for finding in prepared.findings if finding.severity == "stop"]
    if stops:
        st.write(f"**{len(stops)} to settle before the study can run.** What you choose is saved in the study.")
    else:
        st.success(f"The study can run on {int(prepared.analysed.sum()):,} of {prepared.supplied.rows:,} rows.")
        if prepared.exclusions:
            st.caption(literal("; ".join(f"{step.reason}: {step.rows:,}" for step in prepared.exclusions) + "."))
    for place, finding in enumerate(sorted(prepared.findings, key=lambda f: f.severity != "stop")[:MOST_SHOWN]):
        _show(finding, f"{finding.key}:{place}")
    gaps = draft.remembered("missingness", study, lambda: missingness(prepared, Privacy(0)))
    show_blocks(list(missingness_figure(gaps)), "missingness")
    if notes := prepared.cohort.notes:
        with st.expander("What was done to the file"):
            show_blocks([Bullets(items=list(map(str, notes[:200])))], "notes")
    with st.expander(f"All {len(prepared.checks)} checks"):
        rows = [[check.title, check.code, check.status.capitalize()] for check in prepared.checks]
        show_blocks([Table(columns=["Check", "Code", "Result"], rows=rows, prose=[1, 2])], "checks")
    if not stops:
        show_sample_size(prepared)
    if next_step("Run the validation", waiting_for="Settle each stop first." if stops else ""):
        draft.update(_job=start_job("validate", {"study": study.model_dump(mode="json")}))
        go_to("results")


def _show(finding: Finding, key: str) -> None:
    stops = finding.severity == "stop"
    word, rows = (
        "Stop" if stops else "Overridden" if finding.override else "Warning",
        f" Rows: {finding.count:,}." if finding.count else "",
    )
    fix, page = _ON_THIS_SCREEN.get(finding.code, ("" if finding.remedies else finding.fix, None))
    text = f"Your reason: {finding.override}" if finding.override else fix
    box = st.error if stops else st.warning
    box(f"**{word}: {literal(finding.message)}**{rows}  \n{literal(finding.consequence)} {literal(text)}")
    if not (finding.remedies or page or finding.can_override):
        return
    actions, overrides = st.container(horizontal=True), draft.get("overrides", {})
    if finding.override:
        if actions.button("Withdraw the override", key=f"withdraw:{key}"):
            draft.update(overrides={k: v for k, v in overrides.items() if k not in (finding.key, finding.code)})
            st.rerun()
        return
    for place, remedy in enumerate(finding.remedies):
        if actions.button(literal(remedy.label), key=f"remedy:{key}:{place}") and finding.column:
            amend_mapping({finding.column: remedy.change})
            st.rerun()
    if page and actions.button(f"Go to {page.capitalize()}", key=f"go:{key}"):
        go_to(page)
    if finding.can_override:
        with actions.popover("Go on as it is"), st.form(f"override:{key}", border=False):
            reason = st.text_input("Why? The report prints your reason.", key=f"reason:{key}")
            if st.form_submit_button("Override the stop") and reason.strip():
                draft.update(overrides=overrides | {finding.key: reason.strip()})
                st.rerun()


PAGE = PagePlan("checks", "4. Checks", "Validate a model", 40, checks_page)
