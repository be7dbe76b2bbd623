"""The ways to come by a model: pick one, or upload a file. Each gives the reference that opens it."""

from typing import NoReturn

import streamlit as st

from ....core.prediction.facts import inputs_table, model_facts
from ....core.sources.models import completed, model_bytes, open_model
from ....core.store.models import list_models, save_model
from ....core.store.uploads import Upload
from ....data.durations import DAYS
from ....data.errors import InputError
from ....models.library import library_titles
from ....models.loading import load_model
from ....models.model import Model
from ...shell.navigation import go_to
from .. import draft
from ..controls import advice
from ..document import show_blocks
from ..downloads import logged_download, patient_download
from ..text import literal
from ..uploads import ask_file


def pick_model(key: str) -> str | None:
    offered = library_titles() | {m.source: f"{m.label} (added {m.added:%d %b %Y})" for m in list_models()}
    box = {"options": offered, "index": None, "format_func": offered.get, "placeholder": "Choose a model"}
    return draft.widget(st.selectbox, "Model", f"_{key}", **box)


def opened_model(source: str) -> Model:
    return draft.remembered("opened model", source, lambda: open_model(source))


def upload_model(key: str) -> str | None:
    """Registers the file at once if it is complete, and otherwise asks for what it lacks."""
    formats = "A formula in YAML or JSON, a CohortLens archive, skops, XGBoost JSON or UBJ, or LightGBM text."
    if (upload := ask_file("Model file", key, help=formats)) is None:
        return None
    more, own = st.expander("If the file does not name its inputs or its event"), f"_{key}:{upload.file_id}"
    names = draft.widget(more.text_input, "Its inputs in order, separated by commas", f"{own}:names", "")
    event = draft.widget(more.text_input, "The class that means the event", f"{own}:event", "")
    model = draft.remembered("uploaded model", (upload, names, event), lambda: _read(upload, names, event))
    if isinstance(model, str):
        st.error(advice(model))
        return None
    unit, baseline = None, []
    if model.lacks_time_unit:
        question = f"The model's times run to {model.times[-1].amount:,.6g}. What is their unit?"
        if not (unit := draft.widget(st.radio, question, f"{own}:unit", options=DAYS, index=None, horizontal=True)):
            return None
    elif not model.gives_risk and model.link == "cox":
        st.info("This model has no baseline, so it only ranks patients. To get risks, give its developers' baseline.")
        baseline = ask_baseline("Baseline survival at a score of 0", f"{own}:baseline")
        if not st.button("Use with this baseline" if baseline else "Use as a ranking", key=f"{key}:use"):
            return None
    source = save_model(completed(model, unit, baseline))
    upload.discard()
    return source


def _read(upload: Upload, names: str, event: str) -> Model | str:
    """A refusal is kept as its message, so that the file is not opened again at every click."""
    listed = [name.strip() for name in names.split(",") if name.strip()]
    try:
        with st.spinner("Checking the file"):
            return load_model(upload.path, upload.name, input_names=listed or None, event_class=event or None)
    except InputError as error:
        return str(error)


def ask_baseline(label: str, key: str) -> list[str]:
    """Entries such as '5y=0.804'."""
    typed = draft.widget(st.text_input, label, key, "", placeholder="Like 5y=0.804; 10y=0.61", width=320)
    st.caption("The chance of staying free of the event to each time. Without it, the model only ranks patients.")
    return [entry for entry in typed.split(";") if entry.strip()]


def model_download(model: Model) -> None:
    download = patient_download if model.holds_patient_data else logged_download
    download("Download the model", f"model{model.suffix}", lambda: model_bytes(model), about=model.digest)


def validate_elsewhere(source: str) -> NoReturn:
    """Begin a new study of this model, at the choice of a cohort."""
    draft.start_over({"models": [{"kind": "model", "source": source}]})
    go_to("cohort")


def about_model(model: Model, key: str, *, expanded: bool = False) -> None:
    with st.expander("About this model", expanded):
        st.markdown("  \n".join(f"**{label}:** {literal(text)}" for label, text in model_facts(model)))
        show_blocks([inputs_table(model)], key)
