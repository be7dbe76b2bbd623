"""The library and the registered models, and the ways to add one without a cohort."""

import streamlit as st

from ...core.store.models import list_models
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.document import choose_view
from ..widgets.models.coefficient_form import coefficient_form
from ..widgets.models.sources import (
    about_model,
    model_download,
    opened_model,
    pick_model,
    upload_model,
    validate_elsewhere,
)
from ..widgets.text import literal

_WAYS_TO_ADD = {"Add a file": upload_model, "Add a table of coefficients": coefficient_form}


def library_page() -> None:
    st.title("Model library")
    view = choose_view("View", "library", ["Published and saved", *_WAYS_TO_ADD])
    if view not in _WAYS_TO_ADD:
        if source := pick_model("library:shown"):
            _show(source)
    elif source := _WAYS_TO_ADD[view]("library:new"):
        draft.reset("_library:")
        draft.update(**{"_view:library": "Published and saved", "_library:shown": source, "_library:added": source})
        st.rerun()


def _show(source: str) -> None:
    model = opened_model(source)
    if draft.get("_library:added") == source:
        st.success("The model is saved, and can be chosen wherever a model is asked for.")
    with st.container(horizontal=True):
        if st.button("Validate it on a cohort", type="primary"):
            validate_elsewhere(source)
        model_download(model)
    about_model(model, "library:about", expanded=True)
    if versions := [stored for stored in list_models() if stored.name == model.name]:
        lines = (f"Version {v.version}, added {v.added:%d %b %Y}{f': {v.note}' if v.note else ''}" for v in versions)
        st.caption(literal("\n".join(lines)))


PAGE = PagePlan("models", "Model library", "Build or use a model", 20, library_page)
