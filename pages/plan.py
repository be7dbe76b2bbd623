"""How many patients a validation needs, before any are collected."""

import streamlit as st

from ..core.report.sections.sample_size import sample_size_blocks
from .shell.navigation import PagePlan
from .widgets.document import show_blocks


def plan_page() -> None:
    from ..core.assumptions.sample_size import ASSUMED_AUC, Expectation, planned_sample_size

    st.title("Sample size")
    st.write("How many patients does a validation need? With a cohort in hand, the Checks page works it out from that.")
    first, second, third = st.columns(3)
    risk = first.number_input("Share who will have the event (%)", 0.01, 99.0, 10.0, 1.0, "%g")
    auc = second.number_input("AUC to expect", 0.51, 0.99, ASSUMED_AUC, 0.01)
    loss = third.number_input("Chance of being lost before the horizon (%)", 0.0, 95.0, 0.0, 5.0, "%g")
    threshold = first.number_input(
        "Risk at which you would act (%)", 0.01, 99.0, None, 1.0, "%g", placeholder="Optional"
    )
    patients = second.number_input("Patients you expect to have", 1, 10**9, None, 100, placeholder="Optional")
    expected = Expectation(
        expected_risk=round(risk / 100, 12),
        expected_auc=auc,
        expected_loss=round(loss / 100, 12),
        threshold=threshold and threshold / 100,
        patients=patients,
    )
    show_blocks([*sample_size_blocks(planned_sample_size(expected))], "plan")


PAGE = PagePlan("plan", "Sample size", "Plan and pool", 10, plan_page, "viewer")
