"""Which inputs drive the model's predictions: overall, over time, by group and for one patient."""

import streamlit as st

from ...core.explanations.analysed import AnalysedExplanation
from ..shell.navigation import PagePlan, send_back
from ..widgets import draft
from ..widgets.current import current_cohort, current_models, current_preparation
from ..widgets.document import choose_view, show_blocks
from ..widgets.downloads import pdf_download
from ..widgets.models.patient_form import choose_patient
from ..widgets.text import literal


def explain_page() -> None:
    st.title("What drives the predictions?")
    current_cohort()
    if not (model := current_models()[0]).recomputable:
        send_back("A column of scores cannot be explained. Give the model itself.", "Choose a model", "model")
    if draft.get("measured_at"):
        send_back("Repeated measurements are explained landmark by landmark.", "Follow patients", "dynamic")
    prepared = current_preparation()
    st.caption(
        literal(f"{model.title or model.name}, on {prepared.supplied.name}. ")
        + "An input's contribution is how far it moves a patient's prediction from the average."
    )
    views = {
        "Overall": _overall,
        "One input": _one_input,
        "One patient": _one_patient,
        "By group": _by_group,
        "Effect on accuracy": _accuracy,
    }
    show = views[choose_view("View", "explain", list(views))]
    with st.spinner("Explaining the predictions"):
        found = draft.remembered("explained", prepared.study, lambda: AnalysedExplanation(prepared))
    show(found)


def _overall(found: AnalysedExplanation) -> None:
    show_blocks(found.overall, "overall")
    if report := found.report:
        pdf_download("Download as PDF (averages only)", "explanation.pdf", lambda: report.document)


def _one_input(found: AnalysedExplanation) -> None:
    show_blocks(found.of_input(draft.choice(st.selectbox, "Input", "_explained", found.inputs, width=420)), "input")


def _one_patient(found: AnalysedExplanation) -> None:
    label = f"Patient ({len(found.patients):,} listed, highest prediction first)"
    key, find = f"explained:{found.run.preparation.supplied.digest}", found.find_patient if found.run.study.id else None
    row = choose_patient(label, key, found.patients, find)
    show_blocks(draft.remembered("explained patient", (found, row), lambda: found.of_patient(row)), "patient")


def _by_group(found: AnalysedExplanation) -> None:
    if not found.by_group:
        send_back("The study has no subgroups that are large enough to compare.", "Choose subgroups", "study")
    show_blocks(found.by_group, "groups")


def _accuracy(found: AnalysedExplanation) -> None:
    with st.spinner("Shuffling each input in turn"):
        blocks = found.effect_on_accuracy
    show_blocks(blocks, "loss")


PAGE = PagePlan("explain", "Explain", "Look closer", 10, explain_page)
