"""Assumptions to test, and other rules to run the study under."""

import streamlit as st

from ...core.analyses.measures.sensitivity import MISSING_NAMES
from ...core.study.assumptions import MOST_PREDICTORS
from ...data.cohort import Cohort
from ...data.mapping.rules import Condition
from ...models.model import Model
from ..widgets import draft
from ..widgets.current import other_columns
from .panel import Panel


def _assumptions(cohort: Cohort, models: list[Model]) -> None:
    columns = [name for name in other_columns(cohort) if name != draft.get("last_event_free")]
    several = {"options": columns, "max_selections": MOST_PREDICTORS}
    draft.widget(st.checkbox, "Put the sample size calculation in the report", "sample_size", False)
    if draft.widget(
        st.checkbox,
        "Test assumptions: effects over time, and their shape",
        "assumptions",
        bool(draft.get("predictors")),
    ):
        draft.widget(
            st.multiselect, "Predictors to test", "predictors", [], placeholder="The model's inputs", **several
        )
    else:
        draft.update(predictors=[])
    st.caption("Each choice below runs the study again, and adds a row to one table beside the main results.")
    typed = draft.widget(
        st.text_area,
        "Only the patients for whom this also holds (one rule a line)",
        "_rerun_only",
        "\n".join(draft.get("rerun_only", [])),
        placeholder="For example age >= 65",
        height=68,
    )
    draft.update(rerun_only=[line.strip() for line in (typed or "").splitlines() if line.strip()])
    if rules := [Condition.model_validate(condition).rule for condition in draft.get("eligibility", [])]:
        draft.widget(
            st.multiselect, "Without an eligibility rule", "rerun_without", [], options=rules, placeholder="None"
        )
    else:
        draft.update(rerun_without=[])
    left, right = st.columns(2)
    draft.widget(
        left.multiselect,
        "With missing inputs dealt with otherwise",
        "rerun_missing",
        [],
        options=list(MISSING_NAMES),
        format_func=MISSING_NAMES.get,
        placeholder="None",
    )
    if draft.get("horizons"):
        label = "With loss to follow-up depending on"
        draft.widget(right.multiselect, label, "censoring_covariates", [], placeholder="None", **several)
    else:
        draft.update(censoring_covariates=[])


PANEL = Panel(50, "Sample size, assumptions and sensitivity", _assumptions, "More analyses")
