"""Cohorts that a page takes besides the draft's own, from an upload or from the store."""

import streamlit as st

from ...core.store.cohorts import StoredCohort, list_cohorts, save_cohort
from . import draft
from .reading import read_file


def cohort_label(cohort: StoredCohort) -> str:
    return f"{cohort.name} ({cohort.rows:,} rows, added {cohort.added:%d %b %Y %H:%M})"


def stored_cohorts() -> dict[str, str]:
    """Their labels, by reference."""
    return {f"store:{cohort.digest}": cohort_label(cohort) for cohort in list_cohorts()}


def uploaded_cohort(label: str, key: str) -> str | None:
    """The stored cohort's reference, for as long as its file stays in the box."""
    if (upload := st.file_uploader(label, key=f"upload:{key}")) is None:
        return None
    return draft.remembered(key, upload.file_id, lambda: save_cohort(read_file(upload)))


def second_cohort(label: str, key: str) -> str | None:
    """A new file or one used before. The draft holds it under `key`, so that a reload keeps it."""
    if source := uploaded_cohort(label, key):
        draft.update(**{key: source})
        return source
    offered = stored_cohorts()
    if current := draft.get(key):
        offered.setdefault(current, current.removeprefix("example:"))
    return draft.widget(
        st.selectbox,
        "Or one used before",
        key,
        options=offered,
        index=None,
        format_func=offered.get,
        placeholder="None",
    )
