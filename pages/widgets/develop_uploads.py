"""Cohorts that the Develop page takes besides the draft's own."""

import streamlit as st

from ...core.store.cohorts import save_cohort
from ...core.store.uploads import upload_path
from ...data.reading import read_cohort
from . import draft


def uploaded_cohort(label: str, key: str) -> str | None:
    """The stored cohort's reference, for as long as its file stays in the box."""
    if (upload := st.file_uploader(label, key=f"upload:{key}")) is None:
        return None

    def stored() -> str:
        with st.spinner("Reading the file"), upload_path(upload, upload.name) as path:
            return save_cohort(read_cohort(path, upload.name))

    return draft.remembered(key, upload.file_id, stored)
