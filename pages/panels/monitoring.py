"""A split of the cohort by period."""

from typing import get_args

import streamlit as st

from ...core.study.governance import Period
from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from .panel import Panel


def _monitoring(cohort: Cohort, models: list[Model]) -> None:
    left, middle, right = st.columns(3)
    about = "The date of each prediction, or a numbered period such as the year."
    offered = {"options": [*cohort.kinds], "index": None, "placeholder": "No split"}
    if draft.widget(left.selectbox, "Split by date", "monitor_by", help=about, **offered):
        lengths = list(get_args(Period))
        draft.widget(
            middle.selectbox, "Period", "period", options=lengths, index=None, placeholder="Fitted to the data"
        )
    else:
        draft.update(period=None)
    if draft.get("monitor_by") and not draft.get("time"):
        about = "Like 30d, or 0 if it is known at once. Newer patients are left out of AUC and calibration."
        draft.widget(right.text_input, "Time until the outcome is known", "outcome_window", "", help=about)
    else:
        draft.update(outcome_window=None)


PANEL = Panel(30, "Change over time", _monitoring, "More analyses")
