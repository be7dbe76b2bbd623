"""How a model has fared over time, and a rerun of its study on a new extract."""

import copy

import streamlit as st

from ...core.governance.inventory import Standing, standings
from ...core.governance.reruns import rerun_settings
from ...core.jobs.jobs import start_job
from ...core.sharing.access import current_person
from ...core.store.cohorts import save_cohort
from ...core.store.runs import run_settings
from ..shell.navigation import PagePlan, beside_title, go_to, next_step, send_back, shown_refusal
from ..widgets import draft
from ..widgets.jobs import await_job
from ..widgets.reading import read_upload
from ..widgets.reports import show_section
from ..widgets.standing import choose_model, choose_run
from ..widgets.uploads import ask_file


def monitor_page() -> None:
    choice = beside_title("Monitoring")
    waiting = bool(draft.get("_monitor_job"))
    if finished := await_job("_monitor_job"):
        draft.update(_run=finished["run"], _repeated=finished["run"], _rerunning=False)
        draft.desk().discard_uploads(f"extract:{draft.get('_standing')}")
    if waiting:
        draft.update(_stopped=not finished)
    if draft.get("_stopped") and st.button("Open the new extract's checks, and settle them"):
        repeat = draft.get("_repeat")
        draft.start_over(copy.deepcopy(repeat["study"]) | {"_follows": repeat})
        go_to("checks")
    if not (models := [model for model in standings() if model.runs]):
        send_back("There is no study to repeat yet.", "Start with a cohort or an example", "home")
    with choice:
        model = choose_model(models)
    if not (watched := model.watched_run):
        st.info(
            "Nothing to compare yet. An analyst can rerun this model's study on a new extract, or split one cohort by "
            "period under 'Change over time' on the Study page."
        )
    if current_person().may("analyst"):
        with st.expander("Rerun on a new extract", expanded=not watched or draft.get("_rerunning", False)):
            _rerun(model)
    if watched:
        show_section(watched, "monitoring")
        if next_step("Review and decide"):
            draft.update(_standing=model.listing.key, _reviewed=watched)
            go_to("review")


def _rerun(model: Standing) -> None:
    run = choose_run("The study to repeat", "_repeated", model.runs)
    study = draft.remembered("rerun", run.id, lambda: run_settings(run.id))
    if not (upload := ask_file("A file with the same columns", f"extract:{model.listing.key}")):
        return
    cohort, reading = read_upload(upload, "extract", study)
    closed = None
    if study.closing_day():
        label = "Its follow-up closed on"
        closed = draft.widget(st.date_input, label, f"_closed:{upload.file_id}", value=None, max_value="today")
    if cohort and st.button(f"Run the study on its {cohort.rows:,} rows", type="primary"):
        with shown_refusal():
            settings = rerun_settings(run.id, "", closed.isoformat() if closed else None)
            settings |= reading.model_dump() | {"cohort": save_cohort(cohort)}
            repeat = {"study": settings, "follows": run.id}
            draft.update(_monitor_job=start_job("validate", repeat), _repeat=repeat, _stopped=False)
            st.rerun()


PAGE = PagePlan("monitor", "Monitoring", "Committee", 20, monitor_page, "viewer")
