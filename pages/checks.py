"""Step 4: every finding of the data checks, at once."""

import streamlit as st

from ..core.analyses.patients.quality import missingness
from ..core.governance.repeats import is_repeat
from ..core.privacy import Privacy
from ..core.report.document import Bullets, Table
from ..core.report.sections.patients.quality import missingness_figure
from ..core.study.data import EVENT_FROM_DATES
from ..core.study.study import Study, make_study
from ..data.errors import InputError, quoted
from .shell.navigation import PagePlan, go_to, next_step, show_failure
from .widgets import draft
from .widgets.current import amend_mapping, current_models, current_preparation
from .widgets.document import show_blocks
from .widgets.findings import show_finding
from .widgets.jobs import validate_and_show
from .widgets.sample_size import show_sample_size
from .widgets.text import literal

MOST_SHOWN = 40


def checks_page() -> None:
    st.title("Data checks")
    try:
        prepared = current_preparation()
    except InputError as error:
        show_failure(error)
        if next_step("Back to the study"):
            go_to("study")
        return
    study = prepared.study
    st.caption(literal(_subject(study, prepared.supplied.name)))
    stops = [finding for finding in prepared.findings if finding.severity == "stop"]
    if stops:
        st.write(f"**{len(stops)} to settle before the study can run.** What you choose is saved in the study.")
    else:
        st.success(f"The study can run on {int(prepared.analysed.sum()):,} of {prepared.supplied.rows:,} rows.")
        if prepared.exclusions:
            st.caption(literal("\n".join(f"{step.rows:,} left out. {step.reason}." for step in prepared.exclusions)))
    for what in draft.unfinished():
        st.warning(f"**{what}** The study would run without.")
    for place, finding in enumerate(sorted(prepared.findings, key=lambda f: f.severity != "stop")[:MOST_SHOWN]):
        show_finding(finding, f"{finding.key}:{place}", amend=amend_mapping)
    if len(prepared.findings) > MOST_SHOWN:
        st.caption(f"{len(prepared.findings) - MOST_SHOWN:,} more findings are not shown here.")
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
    follows, note = _earlier_run(study)
    if next_step("Run the validation", waiting_for="Settle each stop first." if stops else "", note=note):
        validate_and_show({"study": study.model_dump(mode="json"), "follows": follows})


def _subject(study: Study, cohort: str) -> str:
    """The menu can skip the pages on which these were chosen."""
    models = quoted(model.title or model.name for model in current_models())
    within = f" within {', '.join(study.horizons)}" if study.horizons else ""
    code = f" = {study.event_value}" if study.event_value and study.event != EVENT_FROM_DATES else ""
    rules = "".join(f" '{name}': {rule}." for name, rule in study.mapping.items())
    repeated = f" It predicts anew over '{study.measured_at}', as set on Follow patients." if study.measured_at else ""
    return f"{models} on {cohort}, for '{study.outcome_column()}'{code}{within}.{repeated}{rules}"


def _earlier_run(study: Study) -> tuple[str | None, str]:
    """For a study that came from the Monitoring page: the run that it still repeats, and a note on that."""
    if not (repeat := draft.get("_follows")):
        return None, ""
    if is_repeat(study, make_study(repeat["study"])):
        return repeat["follows"], "It will be compared with the earlier extracts."
    return None, "The study has been changed, so it will not be compared with the earlier extracts."


PAGE = PagePlan("checks", "4. Checks", "Validate a model", 40, checks_page)
