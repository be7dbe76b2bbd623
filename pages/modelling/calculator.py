"""One patient's risk from any model. What is entered stays in memory, and is never saved."""

import streamlit as st

from ...core.explanations.one_patient import compare_patients, comparison_values
from ...core.prediction.labels import value_in_words
from ...core.prediction.patient import cautions, has_result, named_tiers, risk_blocks, still_needed
from ...core.report.parts.wording import listed
from ...core.study.typed_lists import parse_percentages
from ...data.durations import Duration
from ...models.examples import one_patient
from ...models.model import Model
from ..shell.navigation import PagePlan, shown_refusal
from ..widgets import draft
from ..widgets.document import show_blocks
from ..widgets.models.patient_form import ask_horizon, ask_patient
from ..widgets.models.sources import about_model, opened_model, pick_model
from ..widgets.text import literal


def calculator_page() -> None:
    st.title("Risk calculator")
    if not (source := pick_model("calculator")):
        st.caption("Choose a published model, or one that was added or developed here. No patient's value is saved.")
        return
    model, key = opened_model(source), f"calculator:{source}"
    if model.description and model.description.intended_use:
        st.caption(literal(model.description.intended_use))
    patient = ask_patient(model, f"{key}:patient")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        time = ask_horizon(model, f"_{key}:horizon")
        if st.button("Clear for the next patient"):
            draft.reset(key)
            st.rerun()
    answer = st.container()
    with shown_refusal():
        tiers = _own_tiers(source) if model.gives_risk else {}
        with answer:
            if _show_risk(model, patient, time, tiers):
                _show_drivers(model, patient, time, key)
    about_model(model, "calculator:about")


def _own_tiers(source: str) -> dict[float, str]:
    box, label = st.expander("Your own risk tiers").text_input, "The risks at which each higher tier begins (%)"
    return named_tiers(parse_percentages(draft.widget(box, label, f"_tiers:{source}", "", placeholder="Like 10, 20")))


def _show_risk(model: Model, patient: dict[str, object], time: Duration | None, tiers: dict[float, str]) -> bool:
    """Whether there was one to show."""
    row = one_patient(model, patient)
    if needed := still_needed(model, row):
        st.info(literal(f"Enter {listed(needed)}."))
        return False
    for caution in cautions(model, row):
        st.warning(literal(caution))
    if not has_result(model, row):
        st.error("The model gives no result for these values: one is impossible in its formula. Check them.")
        return False
    show_blocks(risk_blocks(model, row, time, tiers), "calculator")
    return True


def _show_drivers(model: Model, patient: dict[str, object], time: Duration | None, key: str) -> None:
    st.subheader("What drives it")
    drivers, usual = st.container(), draft.remembered("comparison", model.digest, lambda: comparison_values(model))
    hints = {name: value_in_words(usual.get(name, "As the patient")) for name in model.inputs}
    with st.expander("The comparison patient", expanded=len(usual) < len(hints)):
        st.caption("The grey values come from the model's file. Enter others to compare with anyone you like.")
        other = ask_patient(model, f"{key}:other", hints=hints)
    asked = (key, patient, other, time)
    with drivers:
        show_blocks(
            draft.remembered("drivers", asked, lambda: compare_patients(model, patient, other, time)), "drivers"
        )


PAGE = PagePlan("calculator", "Calculator", "Build or use a model", 30, calculator_page, "viewer")
