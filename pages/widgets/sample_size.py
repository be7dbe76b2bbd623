"""The precision to expect, shown before a run."""

import streamlit as st

from ...core.intake.preparation import Preparation
from ...core.report.sections.measures.sample_size import sample_size_blocks
from . import draft
from .document import show_blocks


def show_sample_size(prepared: Preparation) -> None:
    """For a study that no check stops."""
    from ...core.assumptions.sample_size import cohort_sample_size

    found = draft.remembered("sample size", prepared.study, lambda: cohort_sample_size(prepared))
    st.subheader("Are there enough patients?")
    show_blocks([*sample_size_blocks(found)], "sample size")
