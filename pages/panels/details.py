"""Settings that most studies leave as they are."""

import streamlit as st

from ...core.study.study import MOST_RESAMPLES, Study
from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from .panel import Panel


def _details(cohort: Cohort, models: list[Model]) -> None:
    left, right = st.columns(2)
    draft.widget(left.text_input, "Report title", "title", "", max_chars=200)
    draft.widget(
        right.text_input, "What to call the event", "outcome_label", "", max_chars=100, placeholder="For example death"
    )
    draft.widget(
        left.selectbox, "Hospital or site column", "site", options=list(cohort.kinds), index=None, placeholder="None"
    )
    numbers = [name for name, kind in cohort.kinds.items() if kind == "number"]
    draft.widget(
        right.multiselect, "Numbers that are category codes", "categorical", [], options=numbers, placeholder="None"
    )
    settings = {
        "bootstrap": ("Resamples", MOST_RESAMPLES),
        "seed": ("Seed", 2**32 - 1),
        "min_cell": ("Suppress counts below", 1000),
    }
    for column, (key, (label, most)) in zip(st.columns(3), settings.items(), strict=True):
        draft.widget(column.number_input, label, key, Study.model_fields[key].default, min_value=0, max_value=most)


PANEL = Panel(90, "Title, resampling and privacy", _details)
