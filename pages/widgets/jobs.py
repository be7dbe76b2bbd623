"""Shows a job's progress until it ends."""

from typing import Any

import streamlit as st

from ...core.jobs.jobs import cancel_job, job_state
from . import draft
from .controls import advice
from .text import literal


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
