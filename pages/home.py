"""Where a visit starts."""

import copy

import streamlit as st

from ..core.examples import EXAMPLES
from ..core.jobs.jobs import start_job
from .shell.navigation import PagePlan, go_to
from .widgets import draft


def home() -> None:
    st.title("Does this prediction model work on our patients?")
    st.write(
        "Bring a cohort and a model, or only its scores. CohortLens checks the data, judges the model and writes a "
        "report for your committee. No patient row leaves this computer."
    )
    if st.button("Use my cohort", type="primary"):
        go_to("cohort")
    st.subheader("Try an example")
    for column, (name, example) in zip(st.columns(len(EXAMPLES), border=True), EXAMPLES.items(), strict=True):
        column.markdown(f"**{example.settings['title']}**\n\n{example.summary}")
        column.caption(example.credit)
        if column.button("Run this example", key=f"example:{name}"):
            draft.start_over(
                copy.deepcopy(example.settings) | {"_job": start_job("validate", {"study": example.settings})}
            )
            go_to("results")


PAGE = PagePlan("home", "Home", "", 0, home, "viewer")
