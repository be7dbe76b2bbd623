"""Asks which columns hold the outcome, the follow-up and the patient's id, starting from what their names suggest."""

from typing import Any

import streamlit as st

from ...core.intake.first_look import has_repeats, likely_event_code, likely_roles, outcome_codes
from ...core.intake.typed_rules import with_missing_codes
from ...core.study.data import END_DATES, EVENT_FROM_DATES, TIME_FROM_DATES
from ...data.cohort import Cohort
from ...data.durations import DAYS
from ...data.errors import quoted
from ...data.mapping.rules import Shaping
from . import draft
from .text import literal

_MADE = {TIME_FROM_DATES: "Work it out from dates", EVENT_FROM_DATES: "Whoever has an event date"}
_DATES = {
    "index_date": ("Index date", "When the prediction was made, such as the day of admission."),
    "event_date": ("Event date", "Empty for patients who did not have the event."),
    "last_contact": ("Last contact", "The last day on which the patient's state was known."),
    "extract_date": ("Extract date", "When follow-up closed: a column, or type a date like 2024-12-31."),
}
_REPEATS = {
    "first": "The first",
    "last": "The last",
    "random": "One at random",
    "all": "All, with limits that allow for it",
}


def ask_roles(cohort: Cohort) -> None:
    """The roles go into the draft, and so do the outcome's codes that mean 'not known'."""
    before = [draft.get("event"), draft.get("event_value")]
    unknown = _outcome(cohort)
    if all(before) and before != [draft.get("event"), draft.get("event_value")]:
        draft.update(outcome_label="")  # It was the name of another event.
    if event := draft.get("event"):
        draft.update(mapping=with_missing_codes(Shaping(mapping=draft.get("mapping", {})), event, unknown))
    _follow_up(cohort)
    identifier = draft.get("id")
    if identifier and draft.get("_purpose") == "follow":
        draft.update(repeated_rows="all", _repeats_open=False)
    elif identifier and draft.remembered("repeats", (cohort, identifier), lambda: has_repeats(cohort, identifier)):
        question = "Some patients have several rows. Which should be kept?"
        shown = {"options": _REPEATS, "format_func": _REPEATS.get, "index": None, "horizontal": True}
        chosen = draft.widget(st.radio, question, "repeated_rows", **shown)
        draft.update(_repeats_open=not chosen)
        if chosen in ("first", "last") and draft.get("time") != TIME_FROM_DATES:
            st.caption(f"That is the {chosen} by the index date, if you name one below, or else in the file's order.")
    else:
        draft.update(repeated_rows=None, _repeats_open=False)


def ask_rarer_roles(cohort: Cohort) -> None:
    dated = draft.get("time") == TIME_FROM_DATES
    ordered = not dated and draft.get("repeated_rows") in ("first", "last")
    with st.expander("Sampling weights" if dated else "Sampling weights and index date", ordered):
        left, right = st.columns(2)
        _column(left, cohort, "Sampling weight", "weight", help="How many patients each row stands for.")
        if not dated:
            about = "Orders a patient's rows, and allows results by period."
            _column(right, cohort, "Index date", "index_date", propose=False, help=about)


def _proposed(cohort: Cohort) -> dict[str, Any]:
    return draft.remembered("roles", cohort, lambda: likely_roles(cohort))


def _column(
    cell: Any, cohort: Cohort, label: str, key: str, made: str | None = None, *, propose: bool = True, **box: Any
) -> str | None:
    """`made` is offered before the columns: a role that is worked out from dates."""
    offered = [*filter(None, [made]), *cohort.kinds]
    shown = {"format_func": lambda name: _MADE.get(name, name), "placeholder": "None", "index": None} | box
    likely = _proposed(cohort).get(key) if propose else None
    return draft.widget(cell.selectbox, label, key, likely, options=offered, **shown)


def _outcome(cohort: Cohort) -> list[str]:
    left, middle, right = st.columns(3)
    earlier = draft.get("event")
    event = _column(left, cohort, "Outcome", "event", EVENT_FROM_DATES, placeholder="Choose a column")
    if event == EVENT_FROM_DATES:
        draft.update(event_value="1", competing_values=[])
        return []
    codes = draft.remembered("codes", (cohort, event), lambda: outcome_codes(cohort, event)) if event else []
    likely = likely_event_code(codes)
    if event != earlier and not draft.get("event_value"):
        draft.update(event_value=likely)
    value = draft.widget(middle.selectbox, "Code for the event", "event_value", likely, options=codes, index=None)
    others = [code for code in codes if code != value]
    competing = draft.widget(
        right.multiselect,
        "Codes for competing events",
        "competing_values",
        [],
        options=others,
        placeholder="None",
        help="Events that rule out the one of interest, such as death from another cause.",
    )
    before = draft.get("mapping", {}).get(event, {}).get("missing_codes", [])
    unknown = [code for code in before if code not in (value, *competing)]
    spare = [code for code in others if code not in competing]
    if value is None or len(spare) < 2:
        return unknown
    question = f"Only one of {quoted(spare)} can mean 'no event'. Name competing events above. Do any mean 'not known'?"
    chosen = draft.widget(
        st.multiselect, literal(question), f"_unknown:{event}", unknown, options=spare, placeholder="None"
    )
    return [*(code for code in unknown if code not in spare), *chosen]


def _follow_up(cohort: Cohort) -> None:
    left, middle, right = st.columns(3)
    time = _column(left, cohort, "Follow-up time", "time", TIME_FROM_DATES, placeholder="None: a yes or no outcome")
    likely = _proposed(cohort)["time_unit"]
    draft.widget(middle.selectbox, "Its unit", "time_unit", likely, options=[*DAYS], index=None, disabled=not time)
    _column(right, cohort, "Patient id", "id")
    if time == TIME_FROM_DATES:
        for cell, (key, (label, about)) in zip(st.columns(4), _DATES.items(), strict=True):
            _column(cell, cohort, label, key, help=about, accept_new_options=key == "extract_date")
    else:
        draft.update(**dict.fromkeys(END_DATES))
    if not time:
        draft.update(horizons=[])
