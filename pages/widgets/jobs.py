"""Shows a job's progress until it ends."""

import copy
from typing import Any, NoReturn

import streamlit as st

from ...core.jobs.jobs import cancel_job, job_state, start_job
from ..shell.navigation import go_to
from . import draft
from .controls import advice
from .text import literal


def validate_and_show(request: dict[str, Any]) -> NoReturn:
    """The Results page says so when the settings are no longer those of this moment."""
    draft.update(_job=start_job("validate", request), _started_with=copy.deepcopy(draft.settings()))
    go_to("results")


def await_job(key: str) -> dict[str, Any] | None:
    """For the job whose identifier the draft holds under `key`: its result, once, when it has just finished.

    While it runs, this shows progress and ends the page.
    """
    if not (identifier := draft.get(key)):
        return None
    state = job_state(identifier)
    if state.status == "running":
        _progress(identifier)
        st.stop()
    draft.update(**{key: None})
    if state.status != "done":
        (st.error if state.status == "failed" else st.info)(advice(state.message))
        return None
    return state.result


@st.fragment(run_every=0.5)
def _progress(identifier: str) -> None:
    state = job_state(identifier)
    if state.status != "running":
        st.rerun()
    st.progress(min(state.done, 1.0), text=literal(f"{state.message}…"))
    st.caption("You can reload this page or come back later. The first run on a computer also prepares its code, once.")
    st.button("Cancel", on_click=cancel_job, args=(identifier,))
