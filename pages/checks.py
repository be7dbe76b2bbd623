"""Step 4: every finding of the data checks, at once."""

import streamlit as st

from ..core.jobs.jobs import start_job
from ..core.preparation import prepare
from ..core.report.document import Table
from ..core.study.study import make_study
from ..data.checks.check import Finding
from .shell.navigation import PagePlan, go_to, send_back
from .widgets import draft
from .widgets.current import current_cohort, current_models
from .widgets.document import show_blocks
from .widgets.text import literal


def checks_page() -> None:
    st.title("Data checks")
    cohort, models = current_cohort(), current_models()
    if draft.get("time") and not draft.get("horizons"):
        send_back("Say by when the risk is predicted.", "Design the study", "study")
    study = make_study(draft.settings())
    with st.spinner("Checking the cohort"):
        prepared = draft.remembered("checks", study, lambda: prepare(study, cohort, models))
    stops = [finding for finding in prepared.findings if finding.severity == "stop"]
    if stops:
        st.write(
            f"**{len(stops)} to fix before the study can run.** Correct the file, or go back and change the study."
        )
    else:
        st.success(f"The study can run on {int(prepared.analysed.sum()):,} of {cohort.rows:,} rows.")
    for finding in prepared.findings:
        _show(finding)
    with st.expander(f"All {len(prepared.checks)} checks"):
        rows = [[check.title, check.status.capitalize()] for check in prepared.checks]
        show_blocks([Table(columns=["Check", "Result"], rows=rows, prose=[1])], "checks")
    if st.button("Run the validation", type="primary", disabled=bool(stops)):
        draft.update(_job=start_job("validate", {"study": study.model_dump(mode="json")}))
        go_to("results")


def _show(finding: Finding) -> None:
    word, box = ("Stop", st.error) if finding.severity == "stop" else ("Warning", st.warning)
    rows = f" Rows: {finding.count:,}." if finding.count else ""
    box(f"**{word}: {literal(finding.message)}**{rows}  \n{literal(finding.consequence)} {literal(finding.fix)}")


PAGE = PagePlan("checks", "4. Checks", "Validate a model", 40, checks_page)
