"""Step 1: bring a cohort and confirm the roles of its columns."""

from typing import Any

import numpy as np
import streamlit as st

from ..core.intake.outcomes import with_outcome
from ..core.sources.cohorts import open_cohort
from ..core.store.cohorts import list_cohorts, save_cohort
from ..core.store.uploads import upload_path
from ..core.study.data import END_DATES, EVENT_FROM_DATES, TIME_FROM_DATES, DataSettings
from ..data.cohort import Cohort
from ..data.columns import label, levels_of, match_names
from ..data.durations import DAYS
from ..data.mapping.rules import ColumnRule
from ..data.reading import SUFFIXES
from ..data.roles import propose_roles, unmistakable_event
from ..data.specifications import read_mapping, specify
from .shell.navigation import PagePlan, go_to
from .widgets import draft
from .widgets.current import amend_mapping, data_settings
from .widgets.reading import read_upload
from .widgets.text import literal

PREVIEW_ROWS, PREVIEW_COLUMNS, MOST_CODES, MOST_NOTES = 6, 40, 50, 8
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
    prompt = "A file with one row per patient: CSV or other text, Excel, Parquet, SPSS, Stata or SAS"
    upload = st.file_uploader(prompt, type=[suffix[1:] for suffix in SUFFIXES])
    cohort, reading = read_upload(upload) if upload else (_stored(), None)
    if cohort is None:
        return
    if draft.get("_digest", cohort.digest) != cohort.digest or (upload and draft.get("_digest") is None):
        draft.start_over({})
    draft.update(_digest=cohort.digest, **(reading.model_dump() if reading else {}))
    st.subheader(literal(f"{cohort.name}: {cohort.rows:,} rows, {len(cohort.kinds):,} columns"))
    st.dataframe(draft.remembered("preview", cohort.digest, lambda: _preview(cohort)), hide_index=True)
    if cohort.notes:
        more = [f"And {len(cohort.notes) - MOST_NOTES:,} more, shown with the checks."] * (
            len(cohort.notes) > MOST_NOTES
        )
        st.caption(literal("\n".join([*map(str, cohort.notes[:MOST_NOTES]), *more])))
    needed, unknown = _roles(cohort)
    _reuse_study(cohort)
    if needed:
        st.caption(f"Still to choose: {', '.join(needed)}.")
    if st.button("Confirm and choose the model", type="primary", disabled=bool(needed)):
        with_outcome(data_settings(cohort=cohort.name), cohort)
        draft.update(cohort=save_cohort(cohort) if upload else draft.get("cohort") or f"store:{cohort.digest}")
        amend_mapping({draft.get("event"): ColumnRule(missing_codes=tuple(unknown))} if unknown else {})
        go_to("model")


def _preview(cohort: Cohort) -> dict[str, list[str]]:
    head = cohort.take(np.arange(min(PREVIEW_ROWS, cohort.rows))).frame([*cohort.kinds][:PREVIEW_COLUMNS])
    shown = head.astype(object).map(lambda value: label(value).removesuffix(" 00:00:00"), na_action="ignore")
    return {str(name): shown[name].where(head[name].notna(), "").tolist() for name in shown}


def _stored() -> Cohort | None:
    stored = {
        f"store:{c.digest}": f"{c.name} ({c.rows:,} rows, added {c.added:%d %b %Y %H:%M})" for c in list_cohorts()
    }
    picked = st.selectbox("Or one used before", stored, index=None, format_func=stored.__getitem__) if stored else None
    if not (source := picked or draft.get("cohort")):
        return None
    if draft.get("cohort") not in (None, source):
        draft.start_over({})
    return draft.remembered("cohort", source, lambda: open_cohort(source))


def _roles(cohort: Cohort) -> tuple[list[str], list[str]]:
    """What is still to be chosen, and the outcome's codes for 'not known'."""
    st.subheader("What is in each column?")
    proposed = draft.remembered("roles", cohort.digest, lambda: propose_roles(cohort))
    dated = bool(proposed["index_date"] and not proposed["time"] and any(proposed[role] for role in END_DATES))
    if dated:
        event = proposed["event"] or (proposed["event_date"] and EVENT_FROM_DATES)
        proposed = proposed | {"time": TIME_FROM_DATES, "time_unit": "days", "event": event}

    def choose(cell: Any, text: str, key: str, made: str | None = None, **options: Any) -> str | None:
        offered = [*filter(None, [made]), *cohort.kinds]
        shown = {"format_func": lambda name: _MADE.get(name, name), "placeholder": "None", "index": None} | options
        return draft.widget(cell.selectbox, text, key, proposed.get(key), options=offered, **shown)

    left, middle, right = st.columns(3)
    event = choose(left, "Outcome", "event", EVENT_FROM_DATES, placeholder="Choose a column")
    value, unknown = _codes(cohort, event, middle, right)
    left, middle, right = st.columns(3)
    time = choose(left, "Follow-up time", "time", TIME_FROM_DATES, placeholder="None: a yes or no outcome")
    unit = draft.widget(
        middle.selectbox, "Its unit", "time_unit", proposed["time_unit"], options=[*DAYS], index=None, disabled=not time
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
    with st.expander("Sampling weights" if time == TIME_FROM_DATES else "Sampling weights and index date"):
        left, right = st.columns(2)
        choose(left, "Sampling weight", "weight")
        if time != TIME_FROM_DATES:
            proposed = {}
            choose(right, "Index date", "index_date", help="Orders a patient's rows, and allows results by period.")
    return [what for what, given in needed.items() if not given], unknown


def _codes(cohort: Cohort, event: str | None, middle: Any, right: Any) -> tuple[str | None, list[str]]:
    codes = ["0", "1"] if event == EVENT_FROM_DATES else []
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
    if value is None or len(left := [code for code in others if code not in competing]) < 2:
        return value, []
    return value, st.multiselect("Only one code can mean 'no event'. Do any of the others mean 'not known'?", left)


def _reuse_study(cohort: Cohort) -> None:
    """Only what concerns the data is taken: an uploaded study must not name files on the server."""
    with st.expander("Use the roles and mappings of an earlier study"):
        upload = st.file_uploader("Its study.yaml", type=["yaml", "yml"], key=f"study:{cohort.digest}")
        if upload and draft.get("_reused") != upload.file_id:
            with upload_path(upload, upload.name) as path:
                saved = read_mapping(path, upload.name)
            own = {key: value for key, value in saved.items() if key in DataSettings.model_fields}
            settings = specify(DataSettings, own | {"cohort": cohort.name}, f"'{upload.name}' cannot be used")
            kept = settings.model_dump(mode="json", exclude={"cohort", "overrides"}, exclude_defaults=True)
            roles = [role for role in ("id", "event", "time", "weight", *_DATES) if role in kept]
            columns = match_names((kept[role] for role in roles), cohort.kinds)
            kept |= {role: columns.get(kept[role], kept[role]) for role in roles}
            draft.start_over(kept | {"_digest": cohort.digest, "_reused": upload.file_id})
            st.rerun()


PAGE = PagePlan("cohort", "1. Cohort", "Validate a model", 10, cohort_page)
