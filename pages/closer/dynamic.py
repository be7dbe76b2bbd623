"""Follows patients through repeated measurements: their risk at each landmark, and why it moved."""

import copy
from functools import partial
from typing import Any

import streamlit as st

from ...core.dynamic.records import other_code
from ...core.dynamic.tracking import Tracking, dynamic_study, track
from ...core.dynamic.trajectories import Trajectory, outcome_figure, patient_choices
from ...core.examples import example
from ...core.prediction.labels import input_label
from ...core.study.data import END_DATES
from ...core.study.study import Study
from ...core.study.typed_lists import parse_horizons
from ...data.cohort import Cohort
from ...models.model import Model
from ..shell.navigation import PagePlan, go_to, next_step, send_back
from ..widgets import draft
from ..widgets.current import current_cohort, current_models, data_settings, other_columns, supplied_cohort
from ..widgets.document import choose_view, show_blocks
from ..widgets.downloads import patient_download
from ..widgets.jobs import validate_and_show
from ..widgets.models.patient_form import choose_patient
from ..widgets.text import literal
from ..widgets.typed_numbers import ask_numbers

_MEASUREMENTS_SHOWN = 3


def dynamic_page() -> None:
    st.title("Follow patients over time")
    if not draft.get("cohort"):
        _introduction()
    cohort, model = current_cohort(), current_models()[0]
    if not (draft.get("id") and any(map(draft.get, ("time", *END_DATES)))):
        send_back("Following patients needs a column for the patient and one for follow-up.", "Set the roles", "cohort")
    answered = draft.get("_dynamic_answered", bool(draft.get("measured_at")))
    folded = st.session_state.setdefault(f"dynamic_folded:{cohort.digest}", answered)
    with st.expander("Measurements, windows and alerts", expanded=not folded):
        study = _ask_study(cohort, model)
    draft.update(_dynamic_answered=study is not None)
    if study is None:
        st.info("Above, say when each row was measured, how far ahead to predict, and how follow-up ended.")
        return
    with st.spinner("Predicting at each landmark"):
        tracking = draft.remembered("tracking", study, lambda: track(study, supplied_cohort(), [model]))
    for doubt in tracking.doubts:
        st.warning(literal(doubt))
    if next_step("Validate and write the report"):
        draft.update(_purpose=None)
        validate_and_show({"study": study.model_dump(mode="json")})
    with st.container(horizontal=True):
        view = choose_view("View", "dynamic", ["One patient", "By outcome"])
        patient_download("Download every prediction", "risks.csv", tracking.csv, about=cohort.name)
    if view == "By outcome":
        show_blocks([draft.remembered("by outcome", study, lambda: outcome_figure(tracking))], "outcomes")
    else:
        _one_patient(tracking)


def _introduction() -> None:
    st.write(
        "Bring a table with a row for each patient and time of measurement, and a model or its repeated scores. "
        "At each landmark, such as every morning, the risk is worked out from what was known by then."
    )
    if st.button("Use my table", type="primary"):
        draft.update(_purpose="follow")
        go_to("cohort")
    if st.button("Try the example of liver patients"):
        draft.start_over(copy.deepcopy(example("pbcseq").settings))
        st.rerun()
    st.stop()


def _ask_study(cohort: Cohort, model: Model) -> Study | None:
    """The study, or None while something needed is unanswered."""
    roles = [draft.get(role) for role in ("id", "event", "time")]
    timed = [name for name, kind in cohort.kinds.items() if name not in roles and kind != "category"]
    left, middle, right = st.columns(3)
    when = draft.widget(left.selectbox, "When each row was measured", "measured_at", options=timed, index=None)
    before = ", ".join(draft.get("horizons", []))
    windows = draft.widget(middle.text_input, "Risk within the next", "_horizons", before, placeholder="Like 7d, 1d")
    draft.update(horizons=parse_horizons(windows or ""))
    label = f"Predict every ({draft.get('time_unit') or 'days'}, or like 6h)"
    draft.widget(right.text_input, label, "landmark_step", "", placeholder="The usual gap between rows")
    left, middle, right = st.columns(3)
    with left:
        if model.gives_risk:
            ask_numbers("Alert at a risk of (%)", "thresholds", placeholder="No alerts")
        else:
            ask_numbers("Alert at a score of", "alert_thresholds", percent=False, placeholder="No alerts")
    draft.widget(middle.multiselect, "Subgroups", "subgroups", [], options=other_columns(cohort), placeholder="None")
    if when in (dates := [name for name in timed if cohort.kinds[name] == "date"]):
        box = {"options": dates, "index": None, "placeholder": "Index date or first record"}
        draft.widget(right.selectbox, "Time runs from", "start", **box)
    else:
        draft.update(start=None)
    if (other := _other_outcome(cohort)) is None or not (when and draft.get("horizons")):
        return None
    return dynamic_study(draft.settings() | other, model)


def _other_outcome(cohort: Cohort) -> dict[str, Any] | None:
    """The settings that say what became of patients without the event, or None until the user has said."""
    roles = data_settings()
    if (code := draft.remembered("other code", roles, lambda: other_code(cohort, roles))) is None:
        return {}
    meanings = {
        "competing": "It could no longer happen, as after discharge alive",
        "censored": "They were still at risk",
    }
    question = f"For patients whose outcome is '{code}', what about the event after their follow-up ended?"
    meaning = draft.widget(
        st.radio, literal(question), f"_other_code:{code}", options=list(meanings), index=None, format_func=meanings.get
    )
    return {"competing": {"competing_values": [code]}, "censored": {"censored_value": code}}.get(meaning or "")


def _one_patient(tracking: Tracking) -> None:
    study, key = tracking.study, f"followed:{tracking.cohort.digest}"
    listed = draft.remembered("patients", study, lambda: patient_choices(tracking))
    patient = choose_patient("Patient (highest peak first)", key, listed, tracking.find_patient)
    trajectory = draft.remembered("trajectory", (study, patient), lambda: Trajectory(tracking, patient))
    show_blocks([trajectory.risk_figure()], "risk")
    if not (names := trajectory.ranking):
        return
    key, box = f"{key}:{patient}", {"options": names, "format_func": partial(input_label, trajectory.model)}
    usual = names[:_MEASUREMENTS_SHOWN]
    chosen = draft.widget(st.multiselect, "Measurements", f"{key}:inputs", usual, private=True, **box)
    show_blocks([*trajectory.measurement_figures(chosen)], "measurements")
    step: Any = len(trajectory.landmarks) - 1
    if step:
        label = f"Explain the prediction made at ({study.time_unit})"
        box = {"options": range(step + 1), "format_func": lambda at: f"{trajectory.landmarks[at]:,.6g}"}
        step = draft.widget(st.select_slider, label, f"{key}:step", step, private=True, **box)
    show_blocks(trajectory.step_blocks(step), "step")


PAGE = PagePlan("dynamic", "Follow patients", "Look closer", 30, dynamic_page)
