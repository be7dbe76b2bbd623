"""One finding of the data checks, with the ways to settle it."""

from collections.abc import Callable

import streamlit as st

from ...data.checks.check import Finding
from ...data.mapping.rules import ColumnRule
from ..shell.navigation import go_to
from . import draft
from .controls import PAGE_NAMES, advice, controls_named
from .text import literal


def show_finding(
    finding: Finding, key: str, *, amend: Callable[[dict[str, ColumnRule]], None], overrides_key: str = "overrides"
) -> None:
    """`amend` applies a remedy. Overrides are kept in the draft under `overrides_key`; any key but the study's own
    means that the finding is about another cohort, for which the study's pages can do nothing."""
    fix = "" if finding.remedies else advice(finding.fix)
    _describe(finding, literal(f"Your reason: {finding.override}") if finding.override else fix)
    named = controls_named(finding.fix) if overrides_key == "overrides" else []
    pages = dict.fromkeys(control.page for control in named if control.page)
    if not (finding.remedies or pages or finding.can_override):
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
    for page in pages:
        if actions.button(f"Go to {PAGE_NAMES[page]}", key=f"go:{key}:{page}"):
            go_to(page)
    if finding.can_override:
        with actions.popover("Go on as it is"):
            reason = draft.widget(st.text_input, "Why? The report prints your reason.", f"_reason:{key}", "").strip()
            if st.button("Override the stop", key=f"override:{key}") and reason:
                draft.update(**{overrides_key: overrides | {finding.key: reason}})
                st.rerun()


def _describe(finding: Finding, fix: str) -> None:
    stops = finding.severity == "stop"
    word = "Stop" if stops else "Overridden" if finding.override else "Warning"
    rows = f" Rows: {finding.count:,}." if finding.count else ""
    box = st.error if stops else st.warning
    box(f"**{word}: {literal(finding.message)}**{rows}  \n{literal(finding.consequence)} {fix}")
