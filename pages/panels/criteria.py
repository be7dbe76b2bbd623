"""Acceptance criteria."""

import streamlit as st

from ...core.metrics import METRICS
from ...core.report.sections.acceptance import requirement
from ...core.study.criteria import Criterion
from ...data.cohort import Cohort
from ...data.specifications import specify
from ...models.model import Model
from ..widgets import draft
from .panel import Panel


def _criteria(cohort: Cohort, models: list[Model]) -> None:
    st.caption(
        "Each is judged by its 95% limits as met, not met or inconclusive. Without any, the report gives no verdict."
    )
    chosen = draft.get("criteria", [])
    for place, criterion in enumerate(Criterion.model_validate(item) for item in chosen):
        words, action = st.columns([6, 1], vertical_alignment="center")
        words.write(requirement(criterion) + (", in every subgroup" if criterion.scope == "subgroups" else ""))
        if action.button("Remove", key=f"criterion:{place}"):
            draft.update(criteria=chosen[:place] + chosen[place + 1 :])
            st.rerun()
    with st.form("criterion", clear_on_submit=True, border=False):
        measure, low, high, where = st.columns([2, 1, 1, 1.5])
        given = {
            "metric": measure.selectbox("Measure", METRICS, index=4, format_func=lambda name: METRICS[name].label),
            "minimum": low.number_input("At least", value=None, format="%g", help="Write 80% as 0.8."),
            "maximum": high.number_input("At most", value=None, format="%g"),
            "scope": where.selectbox(
                "In",
                ["overall", "subgroups"],
                format_func={"overall": "All patients", "subgroups": "Every subgroup"}.__getitem__,
            ),
        }
        if st.form_submit_button("Add criterion"):
            draft.update(criteria=[*chosen, specify(Criterion, given, "This cannot be added").model_dump()])
            st.rerun()


PANEL = Panel(10, "Acceptance criteria", _criteria)
