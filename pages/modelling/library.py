"""The library and the registered models, and the ways to add one without a cohort."""

import streamlit as st

from ...core.sources.models import open_model
from ...core.store.models import find_model, list_models
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.models.coefficient_form import coefficient_form
from ..widgets.models.sources import about_model, model_download, pick_model, upload_model, validate_elsewhere
from ..widgets.text import literal


def library_page() -> None:
    st.title("Model library")
    browsing, uploading, pasting = st.tabs(["Published and saved", "Add a file", "Add a table of coefficients"])
    for tab, ask in ((uploading, upload_model), (pasting, coefficient_form)):
        with tab:
            if (source := ask(f"library:{ask.__name__}")) and (stored := find_model(source.removeprefix("store:"))):
                st.success(literal(f"Saved as {stored.label}."))
    with browsing:
        if source := pick_model("library:pick"):
            _show(source)


def _show(source: str) -> None:
    model = draft.remembered("shown model", source, lambda: open_model(source))
    about_model(model, "library:about", expanded=True)
    if versions := [stored for stored in list_models() if stored.name == model.name]:
        lines = (f"Version {v.version}, added {v.added:%d %b %Y}{f': {v.note}' if v.note else ''}" for v in versions)
        st.caption(literal("\n".join(lines)))
    with st.container(horizontal=True):
        if st.button("Validate it on a cohort", type="primary"):
            validate_elsewhere(source)
        model_download(model)


PAGE = PagePlan("models", "Model library", "Build or use a model", 20, library_page)
