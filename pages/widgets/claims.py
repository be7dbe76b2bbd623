"""Coded events on the Develop page: building predictors from them, and scoring people at a later date."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from ...core.development.claims.definition import read_groups
from ...core.development.claims.keeping import keep_events
from ...core.sources.cohorts import open_cohort
from ...data.cohort import Cohort
from . import draft
from .cohorts import uploaded_cohort
from .downloads import patient_download
from .text import literal
from .uploads import ask_file

_DESIGNS = {
    "calendar": "One date for everyone",
    "paper": "Cases at their outcome, others at random (flatters the model)",
}


def _files(key: str) -> tuple[str, Cohort, str] | None:
    """The people's reference, their cohort and the path of their events, once both have been given."""
    source = uploaded_cohort("People: one row each", f"{key}:people")
    if not source:
        return None
    people = draft.remembered(f"{key}:cohort", source, lambda: open_cohort(source))
    return (source, people, events) if (events := _events(people, f"_{key}:events:{source}")) else None


def _events(people: Cohort, key: str) -> str | None:
    """The file is moved beside its cohort at once, and the draft keeps its name and path."""
    name, path = draft.get(key) or ("", "")
    if not Path(path).is_file():
        if upload := ask_file("Events: one row for each person, code and date", key, type=["csv", "parquet"]):
            draft.update(**{key: [upload.name, keep_events(people, upload.path)]})
            upload.discard()
            st.rerun()
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Events: **{literal(name)}**", width="content")
        if st.button("Use another file", key=f"another:{key}"):
            draft.update(**{key: None})
            st.rerun()
    return path


def claims_form() -> tuple[Cohort, dict[str, Any]]:
    """Ends the page until both files have been given."""
    if (given := _files("claims")) is None:
        st.stop()
    source, people, events = given
    names, dates = list(people.kinds), [name for name, kind in people.kinds.items() if kind == "date"]
    left, middle, right = st.columns(3)
    choose, claims = partial(draft.widget, index=None), dict[str, Any](events=events)
    claims["id"] = choose(left.selectbox, "Person, in both files", "_claims_id", names[0], options=names)
    claims["code"] = draft.widget(middle.text_input, "The events' column of codes", "_claims_code", "code")
    claims["date"] = draft.widget(right.text_input, "The events' column of dates", "_claims_date", "date")
    claims["outcome_date"] = choose(left.selectbox, "Date of the outcome", "_claims_outcome", options=dates)
    claims["birth_date"] = choose(middle.selectbox, "Date of birth (optional)", "_claims_born", options=dates)
    claims["observed_until"] = choose(
        right.selectbox, "Date of death or leaving (optional)", "_claims_end", options=dates
    )
    exclude = draft.widget(
        st.multiselect, "Columns that would not be known on the index date", "_exclude", [], options=names
    )
    with st.expander("Windows and code groups"):
        left, middle, right = st.columns(3)
        count = partial(draft.widget, min_value=1)
        claims["look_back_days"] = count(left.number_input, "Look back (days)", "_claims_back", 1095)
        claims["least_records"] = count(middle.number_input, "Records that confirm a condition", "_claims_least", 3)
        claims["outcome_days"] = count(right.number_input, "Outcome window (days)", "_claims_ahead", 365)
        claims["as_of"] = _ask_date("Index date (by default, the latest with a full window)", "_claims_as_of")
        claims["design"] = draft.choice(st.radio, "Index dates", "_claims_design", _DESIGNS)
        label = "Code groups: the columns group and code (by default, a code's first three characters)"
        if upload := ask_file(label, "claims:groups", type=["csv"]):
            claims["groups"] = draft.remembered("code groups", upload, lambda: read_groups(upload.path))
    if not claims["outcome_date"]:
        st.info("Choose the column with the date of the outcome.")
        st.stop()
    roles = {"cohort": source, "id": claims["id"], "event": claims["outcome_date"], "exclude": exclude}
    return people, roles | {"claims": claims}


def _ask_date(label: str, key: str) -> date | None:
    return draft.widget(st.date_input, label, key, value=None, min_value="1950-01-01")


def scoring_form(run: str, model: str) -> None:
    from ...core.development.claims.scoring import scores_of_run

    with st.expander("Score people at a date"):
        if given := _files("scoring"):
            _, people, events = given
            day = _ask_date("Date (by default, the day after the last event)", "_scoring_date")
            with st.spinner("Scoring"):
                key = (run, events, day)
                scores = draft.remembered("scores", key, lambda: scores_of_run(run, model, people, events, day))
            patient_download("Download the risks", "risks.csv", lambda: scores, about=f"run {run}")
