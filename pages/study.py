"""Step 3: choose horizons, thresholds, subgroups and criteria, before any result is seen."""

from typing import get_args

import streamlit as st

from ..core.study.study import make_study
from ..data.discovery import discover
from . import panels
from .panels.panel import Heading, Panel
from .shell.navigation import PagePlan, go_to, next_step
from .widgets import draft
from .widgets.current import current_cohort, current_models


@draft.saved_once()
def _panels() -> None:
    cohort, models = current_cohort(), current_models()
    found: list[Panel] = sorted(discover(panels.__name__, "PANEL"), key=lambda panel: panel.order)
    for heading in get_args(Heading):
        if heading:
            st.subheader(heading)
        with st.container(gap="xsmall"):
            for panel in (panel for panel in found if panel.heading == heading):
                with st.expander(panel.title) if panel.title else st.container():
                    panel.draw(cohort, models)


def study_page() -> None:
    st.title("The study")
    _panels()
    waiting = ["Say by when the risk is predicted."] if draft.get("time") and not draft.get("horizons") else []
    waiting += draft.unfinished()
    note = f"**{' '.join(waiting)}**" if waiting else "Everything that is folded away is optional."
    # Never disabled: a horizon that is typed but not yet entered arrives with the press.
    if next_step("Check the data", note=note) and not waiting:
        make_study(draft.settings())  # Refuses here, beside the settings, those that do not fit together.
        go_to("checks")


PAGE = PagePlan("study", "3. Study", "Validate a model", 30, study_page)
