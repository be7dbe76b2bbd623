"""What is done about missing inputs."""

import streamlit as st

from ...core.study.missing import MOST_IMPUTATIONS, MissingDataSettings
from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from ..widgets.current import other_columns
from .panel import Panel

_WAYS = {
    "multiple": "Show how it would do if inputs were complete (multiple imputation)",
    "median": "Fill them in as in real use, with the median or commonest level",
    "missforest": "Fill them in as in real use, with a best guess from the other inputs",
    "exclude": "Leave those patients out",
}
_ALWAYS_USED = {
    "multiple": "The model's inputs, subgroups and outcome are always used",
    "missforest": "The model's inputs are always used",
}
_LEARNERS = {"regression": "Regression", "cart": "Trees (CART)", "forest": "Random forests"}


def _missing(cohort: Cohort, models: list[Model]) -> None:
    if any(model.recomputable for model in models):
        question = "When the model lacks an input and has no rule for it"
        if (way := draft.choice(st.radio, question, "missing", _WAYS)) == "multiple":
            _multiple(cohort)
        if way in _ALWAYS_USED or draft.get("impute_with"):
            offered = {"options": other_columns(cohort), "placeholder": _ALWAYS_USED.get(way)}
            draft.widget(st.multiselect, "Also impute from", "impute_with", [], **offered)
    else:
        st.caption("Patients without a risk or score are left out. To impute its inputs, give the model itself.")
    draft.widget(st.checkbox, "Add tables of the excluded, incomplete and lost patients", "attrition_tables", False)
    draft.widget(
        st.checkbox,
        "Repeat the main results, weighted for the chance of being analysed",
        "weight_for_inclusion",
        False,
        help="The analysed patients then stand in for the excluded ones who resemble them.",
    )


def _multiple(cohort: Cohort) -> None:
    left, middle, right = st.columns(3)
    draft.choice(left.selectbox, "Impute by", "imputation_learner", _LEARNERS)
    draft.widget(
        middle.number_input,
        "Imputations",
        "imputations",
        min_value=5,
        max_value=MOST_IMPUTATIONS,
        value=None,
        help="How many filled-in copies of the cohort are analysed and pooled.",
        placeholder=str(MissingDataSettings().imputation_count(cohort.rows)),
    )
    sweeps = MissingDataSettings.model_fields["imputation_sweeps"].default
    draft.widget(
        right.number_input,
        "Sweeps",
        "imputation_sweeps",
        sweeps,
        min_value=1,
        max_value=100,
        help="How often each column is filled in turn.",
    )


PANEL = Panel(60, "Missing values and lost patients", _missing, "Special data")
