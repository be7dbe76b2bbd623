"""Navigation and the access gate."""

import streamlit as st
from starlette.middleware import Middleware

from cohortlens.core.jobs.processes import get_ready
from cohortlens.pages.shell.gate import Gate
from cohortlens.pages.shell.navigation import run_current_page, show_failure
from cohortlens.pages.shell.sign_in import serving, streamlit_secrets


def main() -> None:
    st.set_page_config(page_title="CohortLens", layout="wide", initial_sidebar_state=240)
    try:
        run_current_page()
    finally:
        get_ready()  # Afterwards, so that it never delays the first page.


app = st.App(
    main, secrets=streamlit_secrets(), lifespan=serving, middleware=[Middleware(Gate)], on_script_error=show_failure
)
