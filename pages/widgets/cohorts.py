"""Cohorts that a page takes from an upload or from the store."""

import streamlit as st

from ...core.store.cohorts import StoredCohort, list_cohorts, save_cohort
from . import draft
from .reading import read_upload
from .uploads import ask_file


def cohort_label(cohort: StoredCohort) -> str:
    return f"{cohort.name} ({cohort.rows:,} rows, added {cohort.added:%d %b %Y %H:%M})"


def ask_stored_cohort(key: str) -> str | None:
    """Its reference, which the draft holds under `key`."""
    offered = {f"store:{cohort.digest}": cohort_label(cohort) for cohort in list_cohorts()}
    if (current := draft.get(key)) and current.startswith("example:"):
        offered[current] = current.removeprefix("example:")
    if not offered:
        draft.update(**{key: None})
        return None
    shown = {"options": offered, "format_func": offered.get, "index": None, "placeholder": "None"}
    return draft.widget(st.selectbox, "Or one used before", key, **shown)


def uploaded_cohort(label: str, key: str) -> str | None:
    """The stored cohort's reference, for as long as its file stays in the box."""
    if not (upload := ask_file(label, key)) or not (cohort := read_upload(upload, key)[0]):
        return None
    return draft.remembered(key, cohort, lambda: save_cohort(cohort))


def second_cohort(label: str, key: str) -> str | None:
    """A new file or one used before. The draft holds it under `key`, and another study starts with an empty box."""
    if source := uploaded_cohort(label, f"{key}:{draft.token(f'_box:{key}')}"):
        draft.update(**{key: source})
        return source
    return ask_stored_cohort(key)
