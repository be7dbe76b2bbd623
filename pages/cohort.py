"""Step 1: bring a cohort and confirm the roles of its columns."""

import numpy as np
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ..core.sources.cohorts import open_cohort
from ..core.store.cohorts import list_cohorts, save_cohort
from ..core.store.uploads import upload_path
from ..data.cohort import Cohort
from ..data.columns import levels_of
from ..data.durations import DAYS
from ..data.reading import read_cohort
from ..data.roles import Roles, propose_roles, unmistakable_event
from ..data.specifications import specify
from .shell.navigation import PagePlan, go_to
from .widgets import draft
from .widgets.text import literal

PREVIEW_ROWS, PREVIEW_COLUMNS, MOST_CODES = 6, 40, 50


def cohort_page() -> None:
    st.title("Your cohort")
    upload = st.file_uploader("A CSV or Parquet file with one row per patient", type=["csv", "parquet"])
    cohort = draft.remembered("upload", upload.file_id, lambda: _read(upload)) if upload else _stored()
    if cohort is None:
        return
    if draft.get("_digest", cohort.digest) != cohort.digest or (upload and draft.get("_digest") is None):
        draft.start_over({})
    draft.update(_digest=cohort.digest)
    st.subheader(literal(f"{cohort.name}: {cohort.rows:,} rows, {len(cohort.kinds):,} columns"))
    head = cohort.take(np.arange(min(PREVIEW_ROWS, cohort.rows)))
    st.dataframe(
        draft.remembered(
            "preview", cohort.digest, lambda: head.frame([*cohort.kinds][:PREVIEW_COLUMNS]).astype(object)
        ),
        hide_index=True,
    )
    ready = _roles(cohort)
    if st.button("Confirm and choose the model", type="primary", disabled=not ready):
        specify(Roles, {key: draft.get(key) for key in Roles.model_fields if draft.get(key)}, "These roles do not fit")
        draft.update(cohort=save_cohort(cohort) if upload else draft.get("cohort") or f"store:{cohort.digest}")
        go_to("model")


def _read(upload: UploadedFile) -> Cohort:
    with st.spinner("Reading the file"), upload_path(upload, upload.name) as path:
        return read_cohort(path, upload.name)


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


def _roles(cohort: Cohort) -> bool:
    st.subheader("What is in each column?")
    proposed = draft.remembered("roles", cohort.digest, lambda: propose_roles(cohort))
    names = list(cohort.kinds)
    left, middle, right = st.columns(3)
    event = draft.widget(left.selectbox, "Outcome", "event", proposed["event"], options=names, index=None)
    codes = levels_of(cohort.column(event))[1][:MOST_CODES] if event else []
    plain = next((code for code in codes if code.casefold() == unmistakable_event(codes)), None)
    value = draft.widget(middle.selectbox, "Code for the event", "event_value", plain, options=codes, index=None)
    others = [code for code in codes if code != value]
    competing = "Events that rule out the one of interest, such as death from another cause."
    draft.widget(
        right.multiselect,
        "Codes for competing events",
        "competing_values",
        [],
        options=others,
        placeholder="None",
        help=competing,
    )
    left, middle, right = st.columns(3)
    none = "None: a yes or no outcome"
    time = draft.widget(
        left.selectbox, "Follow-up time", "time", proposed["time"], options=names, index=None, placeholder=none
    )
    unit = draft.widget(
        middle.selectbox, "Its unit", "time_unit", proposed["time_unit"], options=[*DAYS], index=None, disabled=not time
    )
    draft.widget(right.selectbox, "Patient id", "id", proposed["id"], options=names, index=None, placeholder="None")
    if not time:
        draft.update(horizons=[])
    needed = [
        what
        for what, given in (("the outcome", event), ("the code for the event", value), ("the unit", unit or not time))
        if not given
    ]
    if needed:
        st.caption(f"Still to choose: {', '.join(needed)}.")
    return not needed


PAGE = PagePlan("cohort", "1. Cohort", "Validate a model", 10, cohort_page)
