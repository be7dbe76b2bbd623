"""Navigation and the access gate."""

import streamlit as st
from starlette.middleware import Middleware

from cohortlens.pages.shell.gate import Gate
from cohortlens.pages.shell.navigation import run_current_page, show_failure


def main() -> None:
    st.set_page_config(page_title="CohortLens", layout="wide")
    run_current_page()


app = st.App(main, middleware=[Middleware(Gate)], on_script_error=show_failure)
