"""The items of TRIPOD+AI that only a study's authors can answer."""

import streamlit as st

from ...core.report.standards.tripod_items import PARTS
from ...core.store.settings import read_setting, write_setting
from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from .panel import Panel


def _checklist(cohort: Cohort, models: list[Model]) -> None:
    answers, memory = draft.get("answers", {}), f"answers:{models[0].name}"
    st.caption(f"{len(answers)} answered. The report lists the rest as open; you can run it without any.")
    if not st.toggle("Answer the checklist"):
        return
    if (
        not answers
        and (earlier := read_setting(memory))
        and st.button("Start from the answers last given for this model")
    ):
        draft.update(answers=earlier)
        st.rerun()
    with st.form("checklist", border=False):
        typed = {}
        for tab, items in zip(st.tabs(list(PARTS)), PARTS.values(), strict=True):
            for item in items:
                if item.source != "software" and item.only_for != "development":
                    label = f"{item.number}: {item.question}"
                    typed[item.number] = tab.text_area(label, answers.get(item.number, ""), height=68, max_chars=3000)
        if st.form_submit_button("Save the answers"):
            given = {number: text.strip() for number, text in typed.items() if text and text.strip()}
            write_setting(memory, given)
            draft.update(answers=given)
            st.rerun()


PANEL = Panel(90, "TRIPOD+AI checklist", _checklist, "The report")
