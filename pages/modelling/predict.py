"""Risks for a whole cohort that needs no outcome, and the list of those at highest risk."""

from typing import Any

import streamlit as st

from ...core.prediction.cohorts import Predictions, predict_cohort
from ...core.prediction.files import csv_bytes
from ...core.prediction.patient import input_label
from ...core.sources.models import open_model
from ...data.cohort import Cohort
from ...data.columns import levels_of, match_names
from ...data.mapping.rules import Shaping
from ...data.specifications import specify
from ...data.variables import Variable
from ...models.model import Model
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.downloads import patient_download
from ..widgets.models.patient_form import ask_horizon
from ..widgets.models.sources import about_model, pick_model
from ..widgets.reading import read_file
from ..widgets.text import literal

_MOST_SHOWN, _MOST_RECODED = 200, 12


def predict_page() -> None:
    st.title("Predict for a cohort")
    if not (source := pick_model("predict:model")):
        st.caption("Choose a model, then give a file of patients. It needs no outcomes, and it is not stored.")
        return
    model = draft.remembered("predicting model", source, lambda: open_model(source))
    about_model(model, "predict:about")
    time = ask_horizon(model, f"predict:horizon:{source}")
    if not (upload := st.file_uploader("A file with one row per patient")):
        return
    cohort = draft.remembered("predicted cohort", upload.file_id, lambda: read_file(upload))
    if (mapping := _mapping(cohort, model, f"predict:{source}:{upload.file_id}")) is None:
        return
    shaping = specify(Shaping, {"mapping": mapping}, "The columns cannot be matched")
    with st.spinner("Predicting"):
        key = (source, upload.file_id, time, mapping)
        found = draft.remembered("predictions", key, lambda: predict_cohort(cohort, shaping, model, [time]))
    _show(found, model)


def _mapping(cohort: Cohort, model: Model, key: str) -> dict[str, Any] | None:
    """A rule for each input that needs one, or None until every input has its column."""
    found, rules = match_names(model.inputs, cohort.kinds), {}
    with st.expander("Columns, spellings and units", expanded=len(found) < len(model.inputs)):
        names = list(cohort.kinds)
        for name, variable in model.inputs.items():
            left, right = st.columns(2)
            proposed = names.index(found[name]) if name in found else None
            column = left.selectbox(literal(input_label(name, variable)), names, proposed, key=f"{key}:{name}")
            with right:
                rules[name] = column and {"source": column} | _rule(cohort, column, variable, f"{key}:{name}:{column}")
    if None in rules.values():
        st.info("Choose the column for each of the model's inputs.")
        return None
    return {name: rule for name, rule in rules.items() if rule != {"source": found.get(name)}}


def _rule(cohort: Cohort, name: str, variable: Variable, key: str) -> dict[str, Any]:
    if not variable.levels:
        factor = st.number_input("Multiply by", value=1.0, format="%g", key=f"{key}:factor")
        return {} if factor == 1 else {"factor": factor}
    spellings = draft.remembered(f"levels:{name}", cohort.digest, lambda: levels_of(cohort.column(name))[1])
    unknown = [level for level in spellings[:_MOST_RECODED] if variable.place_of(level) < 0]
    meant = {old: st.selectbox(literal(f"'{old}' means"), variable.levels, None, key=f"{key}:{old}") for old in unknown}
    return {"levels": {old: new for old, new in meant.items() if new}} if any(meant.values()) else {}


def _show(found: Predictions, model: Model) -> None:
    st.success(literal(found.summary))
    if found.warnings:
        st.warning(literal("\n".join(found.warnings)))
    about = f"predictions of {model.name}"
    patient_download("Download every row", "risks.csv", lambda: csv_bytes(found.table), about=about, type="primary")
    st.subheader("Highest risk first")
    left, right = st.columns(2)
    top = left.number_input("How many patients?", min_value=1, value=50)
    least = right.number_input("Only risks of at least (%)", 0.01, 99.99, None) if model.gives_risk else None
    ranked = found.ranked(top, least and round(least / 100, 10))
    leading = list(dict.fromkeys([ranked.columns[0], found.column, *ranked.columns]))
    formats = {"risk": st.column_config.NumberColumn(format="percent")}
    st.dataframe(
        ranked.head(_MOST_SHOWN)[leading].astype(object).infer_objects(), hide_index=True, column_config=formats
    )
    st.caption(f"{len(ranked):,} patients. Those with equal risks share a rank and are listed together.")
    patient_download("Download this list", "highest-risk.csv", lambda: csv_bytes(ranked), about=about)


PAGE = PagePlan("predict", "Predict for a cohort", "Build or use a model", 40, predict_page)
