"""Step 1: bring a cohort and confirm the roles of its columns."""

from functools import partial
from typing import Any

import streamlit as st

from ..core.intake.first_look import likely_roles, preview, settings_from_study
from ..core.intake.outcomes import with_outcome
from ..core.intake.typed_rules import with_missing_codes
from ..core.sources.cohorts import open_cohort
from ..core.store.cohorts import save_cohort
from ..core.study.data import END_DATES, EVENT_FROM_DATES, TIME_FROM_DATES
from ..data.cohort import Cohort
from ..data.columns import levels_of
from ..data.durations import DAYS
from ..data.errors import quoted
from ..data.reading import SUFFIXES
from ..data.roles import unmistakable_event
from .shell.navigation import PagePlan, go_to, next_step
from .widgets import draft
from .widgets.cohorts import stored_cohorts
from .widgets.current import data_settings, step_after_model
from .widgets.reading import read_upload
from .widgets.text import literal

MOST_CODES, MOST_NOTES = 50, 8
_MADE = {TIME_FROM_DATES: "Work it out from dates", EVENT_FROM_DATES: "Whoever has an event date"}
_DATES = {
    "index_date": "Index date",
    "event_date": "Event date",
    "last_contact": "Last contact",
    "extract_date": "Extract date",
}
_REPEATS = {
    "first": "The first",
    "last": "The last",
    "random": "One at random",
    "all": "All, with limits that allow for it",
}


def cohort_page() -> None:
    st.title("Your cohort")
    left, right = st.columns([2, 1])
    upload = left.file_uploader(
        "A file with one row per patient or admission", type=[suffix[1:] for suffix in SUFFIXES]
    )
    cohort, reading = read_upload(upload) if upload else (_stored(right), None)
    if cohort is None:
        return
    if draft.get("_digest", cohort.digest) != cohort.digest or (upload and draft.get("_digest") is None):
        _start_over({})
    draft.update(_digest=cohort.digest, **(reading.model_dump() if reading else {}))
    st.subheader(literal(f"{cohort.name}: {cohort.rows:,} rows, {len(cohort.kinds):,} columns. Check their roles"))
    needed, unknown = _roles(cohort)
    _first_rows(cohort)
    _weights(cohort)
    _reuse_study(cohort)
    developing = draft.get("_purpose") == "develop"
    onwards = "develop a model" if developing else "design the study" if draft.get("models") else "choose the model"
    if next_step(f"Confirm and {onwards}", waiting_for=f"Still to choose: {', '.join(needed)}." if needed else ""):
        with_outcome(data_settings(cohort=cohort.name), cohort)
        draft.update(cohort=save_cohort(cohort) if upload else draft.get("cohort") or f"store:{cohort.digest}")
        draft.update(mapping=with_missing_codes(data_settings(), draft.get("event"), unknown))
        go_to("develop" if developing else step_after_model() if draft.get("models") else "model")


def _start_over(settings: dict[str, Any]) -> None:
    """Nothing that was said of another cohort holds for this one. What the visitor came to do does."""
    waiting = {} if draft.get("cohort") else {"models": draft.get("models", [])}
    draft.start_over({key: draft.get(key) for key in ("_purpose", "_recipe")} | waiting | settings)


def _first_rows(cohort: Cohort) -> None:
    st.dataframe(draft.remembered("preview", cohort.digest, lambda: preview(cohort)), hide_index=True)
    notes = [*map(str, cohort.notes[:MOST_NOTES])]
    if len(cohort.notes) > MOST_NOTES:
        notes.append(f"And {len(cohort.notes) - MOST_NOTES:,} more, shown with the checks.")
    if notes:
        st.caption(literal("\n".join(notes)))


def _stored(place: Any) -> Cohort | None:
    stored = stored_cohorts()
    picked = (
        place.selectbox("Or one used before", stored, index=None, format_func=stored.__getitem__) if stored else None
    )
    if not (source := picked or draft.get("cohort")):
        return None
    if draft.get("cohort") not in (None, source):
        _start_over({})
    return draft.remembered("cohort", source, lambda: open_cohort(source))


def _proposed(cohort: Cohort) -> dict[str, Any]:
    return draft.remembered("roles", cohort.digest, lambda: likely_roles(cohort))


def _choose_column(
    cohort: Cohort, cell: Any, text: str, key: str, made: str | None = None, *, propose: bool = True, **options: Any
) -> str | None:
    offered = [*filter(None, [made]), *cohort.kinds]
    shown = {"format_func": lambda name: _MADE.get(name, name), "placeholder": "None", "index": None} | options
    likely = _proposed(cohort).get(key) if propose else None
    return draft.widget(cell.selectbox, text, key, likely, options=offered, **shown)


def _roles(cohort: Cohort) -> tuple[list[str], list[str]]:
    """What is still to be chosen, and the outcome's codes for 'not known'."""
    choose = partial(_choose_column, cohort)
    left, middle, right = st.columns(3)
    event = choose(left, "Outcome", "event", EVENT_FROM_DATES, placeholder="Choose a column")
    value, unknown = _codes(cohort, event, middle, right)
    left, middle, right = st.columns(3)
    time = choose(left, "Follow-up time", "time", TIME_FROM_DATES, placeholder="None: a yes or no outcome")
    unit = draft.widget(
        middle.selectbox,
        "Its unit",
        "time_unit",
        _proposed(cohort)["time_unit"],
        options=[*DAYS],
        index=None,
        disabled=not time,
    )
    identifier = choose(right, "Patient id", "id")
    needed = {"the outcome": event, "the code for the event": value, "the unit": unit or not time}
    if not time:
        draft.update(horizons=[])
    if time == TIME_FROM_DATES:
        for cell, (key, text) in zip(st.columns(4), _DATES.items(), strict=True):
            typed = {"accept_new_options": True, "help": "A column, or type a date like 2024-12-31."}
            choose(cell, text, key, **(typed if key == "extract_date" else {}))
        needed["the index date"] = draft.get("index_date")
        needed["the last contact or the extract date"] = draft.get("last_contact") or draft.get("extract_date")
    elif not time:
        draft.update(**dict.fromkeys(END_DATES))
    if event == EVENT_FROM_DATES:
        needed["follow-up from dates, with an event date"] = time == TIME_FROM_DATES and draft.get("event_date")
    if identifier and draft.remembered(
        "repeats", (cohort.digest, identifier), lambda: not cohort.column(identifier).dropna().is_unique
    ):
        question = "Some patients have several rows. Which should be kept?"
        needed["which rows to keep"] = draft.widget(
            st.radio,
            question,
            "repeated_rows",
            options=list(_REPEATS),
            format_func=_REPEATS.get,
            index=None,
            horizontal=True,
        )
    else:
        draft.update(repeated_rows=None)
    return [what for what, given in needed.items() if not given], unknown


def _weights(cohort: Cohort) -> None:
    dated = draft.get("time") == TIME_FROM_DATES
    with st.expander("Sampling weights" if dated else "Sampling weights and index date"):
        left, right = st.columns(2)
        _choose_column(cohort, left, "Sampling weight", "weight")
        if not dated:
            about = "Orders a patient's rows, and allows results by period."
            _choose_column(cohort, right, "Index date", "index_date", propose=False, help=about)


def _codes(cohort: Cohort, event: str | None, middle: Any, right: Any) -> tuple[str | None, list[str]]:
    if event == EVENT_FROM_DATES:
        draft.update(event_value="1", competing_values=[])
        return "1", []
    codes = []
    if event and event in cohort.kinds:
        codes = draft.remembered(
            "codes", (cohort.digest, event), lambda: levels_of(cohort.column(event))[1][:MOST_CODES]
        )
    plain = next((code for code in codes if code.casefold() == unmistakable_event(codes)), None)
    value = draft.widget(middle.selectbox, "Code for the event", "event_value", plain, options=codes, index=None)
    others = [code for code in codes if code != value]
    explained = "Events that rule out the one of interest, such as death from another cause."
    competing = draft.widget(
        right.multiselect,
        "Codes for competing events",
        "competing_values",
        [],
        options=others,
        placeholder="None",
        help=explained,
    )
    before = draft.get("mapping", {}).get(event, {}).get("missing_codes", [])
    unknown = [code for code in before if code not in (value, *competing)]
    if value is None or len(left := [code for code in others if code not in competing]) < 2:
        return value, unknown
    question = f"Only one of {quoted(left)} can mean 'no event'. Name competing events above. Do any mean 'not known'?"
    marked = [code for code in unknown if code in left]
    chosen = st.multiselect(literal(question), left, marked, placeholder="None")
    return value, [*(code for code in unknown if code not in left), *chosen]


def _reuse_study(cohort: Cohort) -> None:
    with st.expander("Use the roles and mappings of an earlier study"):
        upload = st.file_uploader("Its study.yaml", type=["yaml", "yml"], key=f"study:{cohort.digest}")
        if upload and draft.get("_reused") != upload.file_id:
            kept = settings_from_study(upload, upload.name, cohort)
            same = {key: draft.get(key) for key in ("cohort", "_digest", "_purpose") if draft.get(key)}
            draft.start_over(kept | same | {"models": draft.get("models", []), "_reused": upload.file_id})
            st.rerun()


PAGE = PagePlan("cohort", "1. Cohort", "Validate a model", 10, cohort_page)
