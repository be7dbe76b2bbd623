"""How many patients a validation needs, before any are collected."""

from typing import Any

import streamlit as st

from ...core.metrics import METRICS
from ...core.report.sections.measures.sample_size import sample_size_blocks
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.document import show_blocks


def plan_page() -> None:
    from ...core.assumptions.sample_size import ASSUMED_AUC, Expectation, planned_sample_size

    st.title("Sample size")
    st.write("How many patients does a validation need? With a cohort in hand, the Checks page works it out from that.")
    first, second, third = st.columns(3)
    percent, optional = {"step": 1.0, "format": "%g", "max_value": 99.0}, {"value": None, "placeholder": "Optional"}
    risk = _ask(first, "Share who will have the event (%)", 10.0, min_value=0.01, **percent)
    auc = _ask(
        second, "AUC to expect", ASSUMED_AUC, min_value=0.51, max_value=0.99, step=0.01, help=METRICS["auc"].meaning
    )
    loss = _ask(
        third, "Chance of being lost before the horizon (%)", 0.0, min_value=0.0, max_value=95.0, step=5.0, format="%g"
    )
    first, second, _ = st.columns(3)
    threshold = _ask(first, "Risk at which you would act (%)", None, min_value=0.01, **percent, **optional)
    patients = _ask(second, "Patients you expect to have", None, min_value=1, max_value=10**9, step=100, **optional)
    expected = Expectation(
        expected_risk=round(risk / 100, 12),
        expected_auc=auc,
        expected_loss=round(loss / 100, 12),
        threshold=threshold and threshold / 100,
        patients=patients,
    )
    show_blocks(
        [*sample_size_blocks(draft.remembered("plan", expected, lambda: planned_sample_size(expected)))], "plan"
    )


def _ask(cell: Any, label: str, start: float | None, **limits: Any) -> Any:
    return draft.widget(cell.number_input, label, f"_plan:{label}", start, **limits)


PAGE = PagePlan("plan", "Sample size", "Plan and pool", 10, plan_page, "viewer")
