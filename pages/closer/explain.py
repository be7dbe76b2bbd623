"""Which inputs drive the model's predictions: overall, over time, by group and for one patient."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from ...core.analyses.model.explanations import explain_run, summarise_run
from ...core.analyses.model.importance import importance_of
from ...core.explanations import blocks, patient_charts
from ...core.explanations.report import ExplanationReport
from ...core.explanations.sample import Explained, input_label
from ...core.explanations.summary import ExplanationSummary
from ...core.report.document import Figure
from ...core.report.parts.wording import number
from ...core.report.sections.model.importance import importance_blocks
from ...core.run import Run
from ...data.columns import label
from ..shell.navigation import PagePlan, send_back
from ..widgets import draft
from ..widgets.current import current_cohort, current_models, current_preparation
from ..widgets.document import choose_view, show_blocks
from ..widgets.downloads import pdf_download
from ..widgets.text import literal


@dataclass(frozen=True)
class _Found:
    run: Run
    explained: Explained
    summary: ExplanationSummary | None


def explain_page() -> None:
    st.title("What drives the predictions?")
    current_cohort()
    if not current_models()[0].recomputable:
        send_back("A column of scores cannot be explained. Give the model itself.", "Choose a model", "model")
    if draft.get("measured_at"):
        send_back("Repeated measurements are explained landmark by landmark.", "Follow patients", "dynamic")
    prepared, model = current_preparation(), current_models()[0]
    st.caption(literal(f"{model.title or model.name}, on {prepared.supplied.name}"))

    def compute() -> _Found:
        with st.spinner("Explaining the predictions…"):
            run = Run(prepared)
            explained = explain_run(run)
            return _Found(run, explained, summarise_run(run, explained))

    found = draft.remembered("explained", prepared.study, compute)
    views = {
        "Overall": _overall,
        "One input": _one_input,
        "One patient": _one_patient,
        "By group": _by_group,
        "Effect on accuracy": _accuracy,
    }
    views[choose_view("View", "explain", list(views))](found)


def _overall(found: _Found) -> None:
    caption = "Each dot is a patient: dark for a low value or first level, yellow for a high one. For the screen only."
    swarm = Figure(charts=[patient_charts.beeswarm(found.explained)], caption=caption)
    show_blocks([*(blocks.overall_blocks(found.summary) if found.summary else ()), swarm], "overall")
    if summary := found.summary:
        st.expander("How this was done").write(literal(blocks.method_text(summary)))
        report = ExplanationReport(summary, found.explained.model, found.run.preparation.cohort)
        pdf_download("Download as PDF (averages only)", "explanation.pdf", lambda: report.document)


def _one_input(found: _Found) -> None:
    explained = found.explained
    names = [explained.explanation.variables[place] for place in explained.ranking]
    name = st.selectbox("Input", names, format_func=partial(input_label, explained.model))
    caption = "Each dot is a patient. Above zero, this input raises their prediction at the horizon."
    show_blocks([Figure(charts=[patient_charts.dependence(explained, name)], caption=caption)], "input")


def _one_patient(found: _Found) -> None:
    explained, column = found.explained, found.run.study.id
    explanation = explained.explanation
    predictions = explanation.predictions[:, explained.lead]
    identifiers = found.run.cohort.column(column).iloc[explained.rows].tolist() if column else None
    style = "number" if explanation.scale == "score" else "percent"

    def describe(row: int) -> str:
        who = label(identifiers[row]) if identifiers else f"Analysed row {explained.rows[row] + 1}"
        return f"{who} · {explanation.scale} {number(predictions[row], style)}"

    title = f"Patient (the {len(predictions):,} explained, highest first)"
    rows = (-predictions).argsort(kind="stable").tolist()
    row = draft.widget(st.selectbox, title, "_explained_row", rows[0], options=rows, format_func=describe) or 0
    shown = patient_charts.patient_blocks(
        explained.model,
        explanation,
        explained.inputs.iloc[row],
        row=row,
        lead=explained.lead,
        compared_with="the cohort on average",
    )
    show_blocks(shown, "patient")


def _by_group(found: _Found) -> None:
    if not (tables := list(blocks.group_blocks(found.summary)) if found.summary else []):
        send_back("There are no subgroups large enough to compare.", "Choose subgroups", "study")
    show_blocks(tables, "groups")


def _accuracy(found: _Found) -> None:
    record = draft.remembered("shuffled", found.run.study, lambda: importance_of(found.run))
    if record is None:
        st.info("There are too few events, or too many inputs, to tell which the model's accuracy relies on.")
    else:
        show_blocks([*importance_blocks(record, found.run.study, partial(input_label, found.explained.model))], "loss")


PAGE = PagePlan("explain", "Explain", "Look closer", 10, explain_page)
