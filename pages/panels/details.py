"""Settings that most studies leave as they are."""

import streamlit as st

from ...core.study.study import MOST_RESAMPLES, Study
from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from .panel import Panel


def _details(cohort: Cohort, models: list[Model]) -> None:
    draft.widget(st.text_input, "Report title", "title", "", max_chars=200)
    left, right = st.columns(2)
    if not models[0].recomputable:
        about = "A column does not say which model made it. Name it, and the dashboard keeps its runs together."
        draft.widget(left.text_input, "Model name", "model_name", "", max_chars=200, help=about)
        draft.widget(right.text_input, "Model version", "model_version", "", max_chars=40)
    settings = {
        "bootstrap": ("Resamples", MOST_RESAMPLES),
        "seed": ("Seed", 2**32 - 1),
        "min_cell": ("Suppress counts below", 1000),
    }
    for column, (key, (label, most)) in zip(st.columns(3), settings.items(), strict=True):
        draft.widget(column.number_input, label, key, Study.model_fields[key].default, min_value=0, max_value=most)


PANEL = Panel(80, "Names, resampling and privacy", _details, "The report")
