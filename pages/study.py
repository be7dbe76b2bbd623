"""Step 3: choose horizons, thresholds, subgroups and criteria, before any result is seen."""

import streamlit as st

from ..core.study.study import make_study
from ..data.discovery import discover
from . import panels
from .panels.panel import Panel
from .shell.navigation import PagePlan, go_to
from .widgets import draft
from .widgets.current import current_cohort, current_models


def study_page() -> None:
    st.title("The study")
    cohort, models = current_cohort(), current_models()
    found: list[Panel] = sorted(discover(panels.__name__, "PANEL"), key=lambda panel: panel.order)
    for panel in found:
        with st.expander(panel.title) if panel.title else st.container():
            panel.draw(cohort, models)
    if st.button("Check the data", type="primary"):
        make_study(draft.settings())
        go_to("checks")


PAGE = PagePlan("study", "3. Study", "Validate a model", 30, study_page)
