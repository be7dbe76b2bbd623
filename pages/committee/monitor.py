"""How a model has fared over time, and a rerun of its study on a new extract."""

import streamlit as st

from ...core.governance.inventory import Standing, standings
from ...core.governance.reruns import rerun_settings, store_extract
from ...core.jobs.jobs import start_job
from ...core.sharing.access import current_person
from ...core.store.runs import run_settings
from ..shell.navigation import PagePlan, go_to, next_step, send_back, shown_refusal
from ..widgets import draft
from ..widgets.jobs import await_job
from ..widgets.reports import show_section
from ..widgets.standing import choose_model, run_label


def monitor_page() -> None:
    st.title("Monitoring")
    if finished := await_job("_monitor_job"):
        draft.update(_run=finished["run"])
    if not (models := [model for model in standings() if model.runs]):
        send_back("There is no study to repeat yet.", "Start with a cohort or an example", "home")
    model = choose_model(models)
    if not (watched := model.watched_run):
        st.info(
            "Nothing to compare yet. An analyst can rerun this model's study on a new extract, or split one cohort by "
            "period under 'Change over time' on the Study page."
        )
    if current_person().may("analyst"):
        with st.expander("Rerun on a new extract", expanded=not watched):
            _rerun(model)
    if watched:
        show_section(watched, "monitoring")
        if next_step("Review and decide"):
            draft.update(_standing=model.listing.key, _reviewed=watched)
            go_to("review")


def _rerun(model: Standing) -> None:
    run = st.selectbox("The study to repeat", model.runs, format_func=run_label)
    study = draft.remembered("rerun", run.id, lambda: run_settings(run.id))
    upload = st.file_uploader("A file with the same columns", key=f"extract:{len(model.runs)}")
    closed = st.date_input("Its follow-up closed on", None, max_value="today") if study.closing_day() else None
    if st.button("Run the study on it", type="primary", disabled=upload is None) and upload:
        with shown_refusal():
            settings = rerun_settings(run.id, "", closed.isoformat() if closed else None)
            with st.spinner("Reading the file"):
                settings["cohort"] = store_extract(upload, upload.name, study)
            draft.update(
                _monitor_job=start_job("validate", {"study": settings, "follows": run.id}), _standing=model.listing.key
            )
            st.rerun()


PAGE = PagePlan("monitor", "Monitoring", "Committee", 20, monitor_page, "viewer")
