"""One finding of the data checks, with the ways to settle it."""

from collections.abc import Callable

import streamlit as st

from ...data.checks.check import Finding
from ...data.mapping.rules import ColumnRule
from ..shell.navigation import go_to
from . import draft
from .text import literal

_ON_THIS_SCREEN = {
    "duplicate_ids": ("Say which of a patient's rows to keep.", "cohort"),
    "undeclared_ids": ("Name it as the patient id, and say which of a patient's rows to keep.", "cohort"),
    "outcome_coding": ("Say what each code means, or take it as not known.", "cohort"),
    "time_unit": ("Check the unit of follow-up.", "cohort"),
    "ambiguous_format": ("Say how the file is written.", "cohort"),
    "missing_column": ("Choose its column.", "mapping"),
    "unknown_level": ("Say what each level means.", "mapping"),
    "too_many_groups": ("Cut it into bands.", "mapping"),
    "backwards": ("Check the code for the event, and that the Model page says which way the score runs.", "model"),
    "own_rule": ("Correct those rows, or leave them out by an eligibility rule.", "mapping"),
}
"""For findings whose own advice names options of the command line: what to do here, and on which page."""


def show_finding(
    finding: Finding, key: str, *, amend: Callable[[dict[str, ColumnRule]], None], overrides_key: str = "overrides"
) -> None:
    """`amend` applies a remedy. Overrides are kept in the draft under `overrides_key`; any key but the study's own
    means that the finding is about another cohort, for which the study's pages can do nothing."""
    fix, page = _ON_THIS_SCREEN.get(finding.code, ("" if finding.remedies else finding.fix, None))
    _describe(finding, f"Your reason: {finding.override}" if finding.override else fix)
    page = page if overrides_key == "overrides" else None
    if not (finding.remedies or page or finding.can_override):
        return
    actions, overrides = st.container(horizontal=True), draft.get(overrides_key, {})
    if finding.override:
        if actions.button("Withdraw the override", key=f"withdraw:{key}"):
            others = {name: why for name, why in overrides.items() if name not in (finding.key, finding.code)}
            draft.update(**{overrides_key: others})
            st.rerun()
        return
    for place, remedy in enumerate(finding.remedies):
        if actions.button(literal(remedy.label), key=f"remedy:{key}:{place}") and finding.column:
            amend({finding.column: remedy.change})
            st.rerun()
    if page and actions.button(f"Go to {page.capitalize()}", key=f"go:{key}"):
        go_to(page)
    if finding.can_override:
        with actions.popover("Go on as it is"):
            reason = draft.widget(st.text_input, "Why? The report prints your reason.", f"_reason:{key}", "").strip()
            if st.button("Override the stop", key=f"override:{key}") and reason:
                draft.update(**{overrides_key: overrides | {finding.key: reason}})
                st.rerun()


def _describe(finding: Finding, advice: str) -> None:
    stops = finding.severity == "stop"
    word = "Stop" if stops else "Overridden" if finding.override else "Warning"
    rows = f" Rows: {finding.count:,}." if finding.count else ""
    box = st.error if stops else st.warning
    box(f"**{word}: {literal(finding.message)}**{rows}  \n{literal(finding.consequence)} {literal(advice)}")
