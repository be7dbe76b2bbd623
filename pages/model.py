"""Step 2: say which models are to be judged."""

import streamlit as st

from ..core.sources.models import open_model
from ..core.store.models import list_models, save_model
from ..core.store.uploads import upload_path
from ..core.study.models import ModelChoice
from ..data.cohort import Cohort
from ..data.errors import quoted
from ..models.library import library_files
from ..models.loading import load_model
from .shell.navigation import PagePlan, go_to
from .widgets import draft
from .widgets.current import chosen_models, current_cohort
from .widgets.text import literal

_KINDS = {
    "A column of risks": "Probabilities from 0 to 1, already in the cohort",
    "A column of scores": "Points that only rank; higher means more at risk",
    "A formula file": "A logistic, Cox or Fine-Gray model in YAML or JSON",
    "A published or saved model": "From the library, or one uploaded before",
}


def model_page() -> None:
    st.title("The model")
    cohort = current_cohort()
    _chosen(cohort)
    if draft.get("models") and st.button("Design the study", type="primary"):
        go_to("study")
    with st.expander("Add a comparator") if draft.get("models") else st.container():
        _add(cohort)


def _chosen(cohort: Cohort) -> None:
    choices = draft.get("models", [])
    for place, model in enumerate(chosen_models()):
        words, action = st.container(border=True).columns([6, 1], vertical_alignment="center")
        words.markdown(f"**{literal(model.title or model.name)}** · {'comparator' if place else 'under review'}")
        words.caption(literal(f"Uses {quoted(model.inputs, 30)}." if model.recomputable else model.method))
        if absent := [name for name in model.inputs if name not in cohort.kinds]:
            words.warning(literal(f"The cohort has no column {quoted(absent)}."))
        if action.button("Remove", key=f"remove:{place}"):
            draft.update(models=choices[:place] + choices[place + 1 :])
            st.rerun()


def _add(cohort: Cohort) -> None:
    turn = len(draft.get("models", []))
    kind = list(_KINDS).index(st.radio("What do you have?", _KINDS, captions=list(_KINDS.values()), key=f"kind:{turn}"))
    choice = None
    if kind < 2:
        taken = {
            draft.get("id"),
            draft.get("event"),
            draft.get("time"),
            *(m["source"] for m in draft.get("models", [])),
        }
        column = st.selectbox(
            "Column", [name for name in cohort.kinds if name not in taken], index=None, key=f"column:{turn}"
        )
        choice = column and ModelChoice(kind="score" if kind else "risk", source=column)
    elif kind == 2:
        if upload := st.file_uploader("Formula file", type=["yaml", "yml", "json"], key=f"file:{turn}"):
            with upload_path(upload, upload.name) as path:
                choice = ModelChoice(kind="model", source=save_model(load_model(path, upload.name), path))
    else:
        offered = draft.remembered(
            "library", None, lambda: {name: open_model(name).title or name for name in library_files()}
        )
        offered = offered | {f"store:{m.digest}": f"{m.name} (uploaded {m.added:%d %b %Y})" for m in list_models()}
        source = st.selectbox("Model", offered, index=None, format_func=offered.__getitem__, key=f"library:{turn}")
        choice = source and ModelChoice(kind="model", source=source)
    if choice:
        draft.update(models=[*draft.get("models", []), choice.model_dump(exclude_none=True)])
        st.rerun()


PAGE = PagePlan("model", "2. Model", "Validate a model", 20, model_page)
