"""The items of TRIPOD+AI that only a study's authors can answer."""

import streamlit as st

from ...core.report.standards.tripod_items import PARTS
from ...core.store.settings import read_setting, write_setting
from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from .panel import Panel

_COUNT = "{} answered. The report lists the rest as open; you can run it without any."


def _checklist(cohort: Cohort, models: list[Model]) -> None:
    answers, memory = draft.get("answers", {}), f"answers:{models[0].name}"
    count = st.empty()
    count.caption(_COUNT.format(len(answers)))
    if not draft.widget(st.toggle, "Answer the checklist", "_answering", False):
        return
    if (
        not answers
        and (earlier := read_setting(memory))
        and st.button("Start from the answers last given for this model")
    ):
        draft.update(answers=earlier)
        draft.reset("_answer:")
        st.rerun()
    typed = {}
    for tab, items in zip(st.tabs(list(PARTS)), PARTS.values(), strict=True):
        for item in items:
            if item.source != "software" and item.only_for != "development":
                label, start = f"{item.number}: {item.question}", answers.get(item.number, "")
                key = f"_answer:{item.number}"
                typed[item.number] = draft.widget(tab.text_area, label, key, start, height=68, max_chars=3000)
    if (given := {number: text.strip() for number, text in typed.items() if text and text.strip()}) != answers:
        write_setting(memory, given)
        draft.update(answers=given)
    count.caption(_COUNT.format(len(given)))


PANEL = Panel(90, "TRIPOD+AI checklist", _checklist, "The report")
