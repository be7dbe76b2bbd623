"""Builds a formula model from a pasted table of coefficients, and proves it on one worked patient."""

from dataclasses import astuple
from typing import Any

import pandas as pd
import streamlit as st

from ....core.store.models import save_model
from ....data.cohort import Cohort
from ....data.errors import InputError
from ....data.variables import Variable
from ....models.formula.coefficient_table import Row, read_table
from ....models.formula.model import FormulaModel
from ....models.formula.printed_terms import Known
from ....models.formula.transcription import (
    known_columns,
    mean_predictor,
    printed_levels,
    proved,
    table_inputs,
    transcribed_model,
    without_reference,
)
from .. import draft
from ..controls import advice
from ..downloads import logged_download
from ..text import literal
from .patient_form import ask_horizon, ask_patient
from .sources import ask_baseline

_LINKS = {"logistic": "Logistic", "cox": "Cox", "fine_gray": "Fine-Gray"}
_CENTRINGS = {
    "No": "It is for a patient whose terms are all zero. Usual for Fine-Gray, and R's basehaz(centered = FALSE).",
    "Yes": "It is for the average patient. Usual in papers, lifelines and R's survfit.",
}
_EXAMPLE = "Term   Hazard ratio\nAge, per 10 years   1.35\nSex\n  Female   Reference\n  Male   1.49"


def coefficient_form(key: str, cohort: Cohort | None = None) -> str | None:
    """Gives the registered model's reference once it has been proved and saved."""
    label = "Paste the table with its header, or type it with two spaces between the columns"
    text = draft.widget(st.text_area, label, f"_{key}:table", "", height=170, placeholder=_EXAMPLE)
    if not text.strip():
        return None
    known = draft.remembered("known columns", cohort, lambda: known_columns(cohort) if cohort else {})
    try:
        rows = _checked_rows(read_table(text, known), key)
        model = _model(rows, _inputs(rows, known, key), key)
        model = model and _proved(model, key)
    except InputError as error:
        st.warning(advice(error))
        return None
    if model is None:
        return None
    st.success("The formula reproduces the worked patient, who is saved with it and checked whenever it is opened.")
    with st.container(horizontal=True):
        saving = st.button("Save the model", type="primary", key=f"{key}:save")
        content = model.to_yaml().encode()
        logged_download("Download the formula file", "model.yaml", lambda: content, about=model.name)
    return save_model(model) if saving else None


def _checked_rows(rows: list[Row], key: str) -> list[Row]:
    st.caption(
        'Check each term, and correct it if need be: age / 10, log(creatinine), sex == "M", hinge(age, 65). '
        "Ratios have been turned into coefficients."
    )
    pasted, editor = [list(astuple(row)) for row in rows], f"{key}:{hash(tuple(rows))}"
    if editor not in st.session_state:
        # The editor keeps its changes apart from its table, so the table may be replaced only as it opens.
        source, corrected = draft.get(f"_{key}:rows") or (None, None)
        st.session_state[f"{editor}:start"] = corrected if source == pasted else pasted
    table = pd.DataFrame(st.session_state[f"{editor}:start"], columns=pd.Index(["As printed", "Term", "Coefficient"]))
    edited = st.data_editor(table, num_rows="dynamic", hide_index=True, key=editor).dropna(how="all")
    if edited[["Term", "Coefficient"]].isna().any(axis=None):
        raise InputError("A row lacks its term or its coefficient. Fill it in, or delete the row.")
    rows = [Row(str(printed), term.strip(), float(value)) for printed, term, value in edited.itertuples(index=False)]
    draft.update(**{f"_{key}:rows": [pasted, [list(astuple(row)) for row in rows]]})
    return rows


def _number(place: Any, label: str, key: str, **box: Any) -> float | None:
    return draft.widget(place.number_input, label, f"_{key}", value=None, format="%g", **box)


def _inputs(rows: list[Row], known: Known, key: str) -> dict[str, Variable]:
    references, printed = {}, printed_levels(rows)
    for name in without_reference(rows):
        others = [level for level in known.get(name, ()) if level not in printed[name]]
        references[name] = draft.widget(
            st.multiselect,
            literal(f"The reference level of '{name}', which has no coefficient"),
            f"_{key}:reference:{name}",
            others if len(others) == 1 else [],
            options=list(dict.fromkeys([*others, *draft.get(f"_{key}:reference:{name}", [])])),
            accept_new_options=True,
        )
    inputs = table_inputs(rows, references)
    with st.expander("Units and valid ranges"):
        for name in [name for name, variable in inputs.items() if not variable.levels]:
            left, middle, right = st.columns(3)
            unit = draft.widget(left.text_input, literal(f"Unit of {name}"), f"_{key}:unit:{name}", "")
            low = _number(middle, literal(f"Lowest {name}"), f"{key}:low:{name}")
            high = _number(right, literal(f"Highest {name}"), f"{key}:high:{name}")
            if low is not None and high is not None and low >= high:
                raise InputError(f"The lowest value of '{name}' is not below its highest. Correct them.")
            inputs[name] = Variable(unit=unit or None, range=None if low is None and high is None else (low, high))
    return inputs


def _model(rows: list[Row], inputs: dict[str, Variable], key: str) -> FormulaModel | None:
    left, right = st.columns(2)
    name = draft.widget(left.text_input, "Name of the model", f"_{key}:name", "published_model", max_chars=100)
    link = draft.widget(
        right.radio,
        "Kind of model",
        f"_{key}:link",
        options=_LINKS,
        index=None,
        format_func=_LINKS.get,
        horizontal=True,
    )
    with st.expander("Source and intended use"):
        labels = {"citation": "Citation", "outcome": "The event that it predicts", "intended_use": "Intended use"}
        about = {
            field: draft.widget(st.text_input, label, f"_{key}:{field}", "") or None for field, label in labels.items()
        }
    if link is None:
        st.info("Next, choose the kind of model. Odds ratios come from a logistic one, and hazard ratios from Cox.")
        return None
    baseline, centre = [], None
    if link != "logistic":
        baseline = ask_baseline("Baseline survival", f"_{key}:baseline")
        if baseline and (centre := _centre(rows, key)) is None:
            return None
    return transcribed_model(name, link, rows, inputs, baseline=baseline, centre=centre, **about)


def _centre(rows: list[Row], key: str) -> float | None:
    centred = draft.widget(
        st.radio,
        "Is the baseline centred?",
        f"_{key}:centred",
        options=_CENTRINGS,
        index=None,
        captions=[*_CENTRINGS.values()],
    )
    if centred != "Yes":
        return None if centred is None else 0.0
    mean = _number(st, "The average patient's linear predictor", f"{key}:mean", width=320)
    st.caption("The sum of each coefficient times its term's mean. Papers often print it beside the baseline.")
    if mean is not None:
        return mean
    with st.expander("Or the mean of each term"):
        terms = [row for row in rows if row.coefficient]
        return mean_predictor({row: _number(st, literal(row.term), f"{key}:mean:{row.term}") for row in terms})


def _proved(model: FormulaModel, key: str) -> FormulaModel | None:
    st.markdown("**Prove it on one patient** whose answer the source gives, or that you work out from it by hand")
    patient, time = ask_patient(model, f"_{key}:patient", private=False), ask_horizon(model, f"_{key}:horizon")
    label, hint = ("The source's risk", "10.5%") if model.gives_risk else ("The source's linear predictor", "1.23")
    label += f" within {time}" if time else ""
    answer = draft.widget(st.text_input, label, f"_{key}:answer", "", placeholder=f"Like {hint}", width=260)
    if not answer or None in patient.values():
        st.info("Enter this patient and their answer. The model can be saved once the formula gives the same.")
        return None
    return proved(model, patient, answer, time and f"{time.amount!r} {time.unit}")
