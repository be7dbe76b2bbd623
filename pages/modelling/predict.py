"""Risks for a whole cohort that needs no outcome, and the list of those at highest risk."""

import streamlit as st

from ...core.intake.inputs import Inputs, inspect_inputs
from ...core.intake.mapping import mapped_cohort
from ...core.intake.typed_rules import amended_mapping
from ...core.prediction.cohorts import Predictions, predict_cohort
from ...core.prediction.files import csv_bytes
from ...data.cohort import Cohort
from ...data.mapping.rules import ColumnRule, Shaping
from ...models.model import Model
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.downloads import patient_download
from ..widgets.findings import show_finding
from ..widgets.matching import match_inputs
from ..widgets.models.patient_form import ask_horizon
from ..widgets.models.sources import about_model, opened_model, pick_model
from ..widgets.reading import read_upload
from ..widgets.text import literal
from ..widgets.uploads import ask_file

_MOST_SHOWN = 200


def predict_page() -> None:
    st.title("Predict for a cohort")
    left, right = st.columns([3, 1])
    with left:
        source = pick_model("predict")
    if not source:
        st.caption("Choose a model, then give a file of patients. It needs no outcomes, and it is not stored.")
        return
    model = opened_model(source)
    with right:
        time = ask_horizon(model, f"_predict:{source}:horizon")
    about_model(model, "predict:about")
    upload = ask_file("A file with one row per patient", "predict")
    if not upload or not (cohort := read_upload(upload, "predict")[0]):
        return
    if (inputs := _settled_inputs(cohort, model, f"predict:{source}:{upload.file_id}")) is None:
        return
    with st.spinner("Predicting"):
        found = draft.remembered("predictions", (inputs, time), lambda: predict_cohort(inputs, model, [time]))
    _show(found)


def _settled_inputs(cohort: Cohort, model: Model, key: str) -> Inputs | None:
    """None until every input has its column."""
    spelled = draft.remembered("spelled", (cohort, key), lambda: mapped_cohort(cohort, Shaping(), model.inputs))
    answers = match_inputs(spelled, model.inputs, key)
    if len(rules := {name: rule for name, rule in answers.items() if rule}) < len(answers):
        st.info("Say which column serves each of these inputs, and what its values mean.")
        return None
    if rules and not draft.widget(st.checkbox, "These matches are right", f"{key}:confirmed", False, private=True):
        return None
    return _checked_inputs(cohort, model, rules, key)


def _checked_inputs(cohort: Cohort, model: Model, rules: dict[str, ColumnRule], key: str) -> Inputs | None:
    """Shows what the checks found, with the ways to settle it. None while one stops the prediction."""
    remedies, overrides = draft.get(f"_{key}:remedies", {}), f"_{key}:overrides"
    mapping = amended_mapping(Shaping(mapping=rules), Shaping(mapping=remedies).mapping)
    shaping = Shaping(mapping=mapping, overrides=draft.get(overrides, {}))
    inputs = draft.remembered("inputs", (cohort, key, shaping), lambda: inspect_inputs(cohort, shaping, [model]))

    def amend(change: dict[str, ColumnRule]) -> None:
        draft.update(**{f"_{key}:remedies": amended_mapping(Shaping(mapping=remedies), change)})

    for name, rule in Shaping(mapping=remedies).mapping.items():
        if st.button(literal(f"Undo for '{name}': {rule}"), key=f"undo:{name}"):
            draft.update(**{f"_{key}:remedies": {other: kept for other, kept in remedies.items() if other != name}})
            st.rerun()
    for place, finding in enumerate([*inputs.stops, *inputs.doubts]):
        show_finding(finding, f"{key}:{finding.key}:{place}", amend=amend, overrides_key=overrides)
    return None if inputs.stops else inputs


def _show(found: Predictions) -> None:
    st.success(literal(found.summary))
    if found.notes:
        st.warning(literal("\n".join(found.notes)))
    about = f"predictions of {found.model.name}"
    patient_download("Download every row", "risks.csv", lambda: csv_bytes(found.table), about=about, type="primary")
    st.subheader("Highest risk first")
    left, right = st.columns(2)
    top, least = draft.widget(left.number_input, "How many patients?", "_predict:top", 50, min_value=1), None
    if found.model.gives_risk:
        box = {"value": None, "min_value": 0.01, "max_value": 99.99, "format": "%g", "placeholder": "Any"}
        least = draft.widget(right.number_input, "Only risks of at least (%)", "_predict:least", **box)
    ranked = draft.remembered(
        "ranked", (found, top, least), lambda: found.ranked(top, least and round(least / 100, 10))
    )
    st.dataframe(
        ranked.head(_MOST_SHOWN).astype(object).infer_objects(),
        hide_index=True,
        placeholder="",
        column_order=list(dict.fromkeys([ranked.columns[0], found.column, *ranked.columns])),
        column_config={"risk": st.column_config.NumberColumn(format="percent")},
    )
    shown = f", of whom the first {_MOST_SHOWN} are shown" if len(ranked) > _MOST_SHOWN else ""
    st.caption(f"{len(ranked):,} patients{shown}. Those with equal risks share a rank and are listed together.")
    patient_download("Download this list", "highest-risk.csv", lambda: csv_bytes(ranked), about=about)


PAGE = PagePlan("predict", "Predict for a cohort", "Build or use a model", 40, predict_page)
