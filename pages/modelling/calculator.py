"""One patient's risk from any model. Nothing that is entered is stored."""

import numpy as np
import streamlit as st

from ...core.explanations.sample import typical_patient
from ...core.prediction.patient import cautions, named_tiers, patient_blocks, still_needed
from ...core.report.parts.wording import listed
from ...core.sources.models import open_model
from ...core.study.typed_lists import parse_percentages
from ...models.examples import one_patient
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.document import show_blocks
from ..widgets.models.explanation import show_patient
from ..widgets.models.patient_form import ask_horizon, ask_patient
from ..widgets.models.sources import about_model, pick_model
from ..widgets.text import literal


def calculator_page() -> None:
    st.title("Risk calculator")
    if not (source := pick_model("calculator:model")):
        st.caption("Choose a published model, or one that was added or developed here. Nothing you enter is stored.")
        return
    model = draft.remembered("calculator", source, lambda: open_model(source))
    if model.description and model.description.intended_use:
        st.caption(literal(model.description.intended_use))
    row = one_patient(model, ask_patient(model, f"calculator:{source}"))
    time = ask_horizon(model, f"calculator horizon:{source}")
    answer, cutoffs = st.container(), ""
    if model.gives_risk:
        label = "The risks at which each higher tier begins (%)"
        cutoffs = st.expander("Your own risk tiers").text_input(label, placeholder="For example 10, 20")
    about_model(model, "calculator:about")
    with answer:
        if needed := still_needed(model, row):
            st.info(literal(f"Enter {listed(needed)}."))
            return
        for caution in cautions(model, row):
            st.warning(literal(caution))
        if np.isnan(model.score(row)[0]):
            st.error("The model gives no result for these values: one is impossible in its formula. Check them.")
            return
        show_blocks(patient_blocks(model, row, time, named_tiers(parse_percentages(cutoffs))), "calculator")
        st.subheader("What drives it")
        if (typical := typical_patient(model)) is not None:
            show_patient(model, row, time, typical, "a patient with typical values")
            return
        st.caption("This model stores no typical values. Enter a second patient to compare with.")
        other = one_patient(model, ask_patient(model, f"calculator other:{source}"))
        if not still_needed(model, other) and not np.isnan(model.score(other)[0]):
            show_patient(model, row, time, other, "the second patient")


PAGE = PagePlan("calculator", "Calculator", "Build or use a model", 30, calculator_page, "viewer")
