"""Settings that most studies leave as they are."""

import streamlit as st

from ...core.study.study import MOST_RESAMPLES, Study
from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from .panel import Panel

_NUMBERS = {
    "bootstrap": ("Resamples", MOST_RESAMPLES, "How often the patients are redrawn to find 95% limits."),
    "seed": ("Seed", 2**32 - 1, "The same seed gives the same numbers again."),
    "min_cell": ("Suppress counts below", 1000, "Smaller counts are hidden, so that no patient can be recognised."),
}


def _details(cohort: Cohort, models: list[Model]) -> None:
    draft.widget(st.text_input, "Report title", "title", "", max_chars=200)
    left, right = st.columns(2)
    if not models[0].recomputable:
        about = "A column does not say which model made it. Name it, and the dashboard keeps its runs together."
        draft.widget(left.text_input, "Model name", "model_name", "", max_chars=200, help=about)
        draft.widget(right.text_input, "Model version", "model_version", "", max_chars=40)
    for column, (key, (label, most, about)) in zip(st.columns(3), _NUMBERS.items(), strict=True):
        usual = Study.model_fields[key].default
        draft.widget(column.number_input, label, key, usual, min_value=0, max_value=most, help=about)


PANEL = Panel(80, "Names, resampling and privacy", _details, "The report")
