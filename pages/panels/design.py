"""Case-control samples, and events that were found only at a visit."""

import streamlit as st

from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from .panel import Panel

_SHARES = {
    "prevalence": "Share of the whole population with the event (%)",
    "control_fraction": "Share of the controls that were sampled (%), if every case was",
}


def _design(cohort: Cohort, models: list[Model]) -> None:
    timed = bool(draft.get("horizons"))
    st.caption("If cases and controls were sampled apart, give one figure. Without it, calibration will be wrong.")
    for column, (key, label) in zip(st.columns(2), _SHARES.items(), strict=True):
        unused = timed and key == "prevalence"
        start = draft.get(key) and 100.0 * draft.get(key)
        limits = {"min_value": 0.0, "max_value": 100.0, "value": None, "format": "%g", "disabled": unused}
        typed = draft.widget(column.number_input, label, f"_{key}", start, **limits)
        draft.update(**{key: None if typed is None or unused else round(typed / 100, 12)})
    if not timed:
        draft.update(last_event_free=None)
        return
    draft.widget(
        st.selectbox,
        "Time of the visit before the event was found",
        "last_event_free",
        options=[name for name, kind in cohort.kinds.items() if kind == "number" and name != draft.get("time")],
        index=None,
        placeholder="None: event times are exact",
        help="For events found only at visits. Each is placed midway between two. The report also tries either end.",
    )


PANEL = Panel(70, "Case-control samples and inexact event times", _design, "Special data")
