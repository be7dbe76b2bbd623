"""The model under review, explained on a study's analysed rows. It is patient-level, and for the screen alone."""

from functools import cached_property, partial

from ...data.columns import label
from ...data.errors import InputError
from ..analyses.model.explanations import explain_run, summarise_run
from ..analyses.model.importance import importance_of
from ..intake.preparation import Preparation
from ..prediction.labels import input_label
from ..report.document import Block, Figure, Paragraph
from ..report.parts.wording import listed, number
from ..report.sections.model.importance import importance_blocks
from ..run import Run
from .blocks import group_blocks, method_text, overall_blocks
from .one_patient import explain_patient, place_of_identifier
from .patient_charts import beeswarm, dependence
from .report import ExplanationReport


class AnalysedExplanation:
    """Patients are known by their place among the analysed rows. `report` is None when they are too few for one."""

    def __init__(self, preparation: Preparation) -> None:
        self.run = Run(preparation)
        self.explained = explain_run(self.run)
        self.model, self.summary = self.explained.model, summarise_run(self.run, self.explained)
        self.report = self.summary and ExplanationReport(self.summary, self.model, preparation.cohort)

    @cached_property
    def overall(self) -> list[Block]:
        caption = "Each dot is a patient: dark for a low value or first level, light for a high one."
        swarm = Figure(charts=[beeswarm(self.explained)], caption=caption)
        if self.summary is None:
            return [swarm]
        return [*overall_blocks(self.summary), swarm, Paragraph(text=method_text(self.summary), style="method")]

    @cached_property
    def by_group(self) -> list[Block]:
        return [*group_blocks(self.summary)] if self.summary else []

    @cached_property
    def effect_on_accuracy(self) -> list[Block]:
        if (record := importance_of(self.run)) is None:
            text = "There are too few events, or too many inputs, to tell which the model's accuracy relies on."
            return [Paragraph(text=text)]
        return [*importance_blocks(record, self.run.study, partial(input_label, self.model))]

    @property
    def inputs(self) -> dict[str, str]:
        """Their labels by name, the most important first."""
        names = [self.explained.explanation.variables[place] for place in self.explained.ranking]
        return {name: input_label(self.model, name) for name in names}

    def of_input(self, name: str) -> list[Block]:
        caption = "Each dot is a patient. Above zero, this input raises their prediction; below zero, it lowers it."
        return [Figure(charts=[dependence(self.explained, name)], caption=caption)]

    @cached_property
    def patients(self) -> dict[int, str]:
        """Those who were drawn to be explained, highest prediction first."""
        found, rows, column = self.explained.explanation, self.explained.rows, self.run.study.id
        names = [*map(label, self.run.cohort.column(column).iloc[rows])] if column else [f"No. {n + 1}" for n in rows]
        predictions, style = (
            found.predictions[:, self.explained.lead],
            "number" if found.scale == "score" else "percent",
        )
        return {
            int(rows[at]): f"{names[at]} · {found.scale} {number(float(predictions[at]), style)}"
            for at in (-predictions).argsort(kind="stable")
        }

    def find_patient(self, identifier: str) -> int:
        column = self.run.study.id
        if (row := place_of_identifier(self.run.cohort.column(column) if column else [], identifier)) is None:
            raise InputError("No analysed patient has that identifier. Check it.")
        return row

    def of_patient(self, row: int) -> list[Block]:
        explained, inputs = self.explained, self.run.inputs[0].iloc[[row]]
        horizon = explained.explanation.times[explained.lead]
        blocks = explain_patient(
            self.model, inputs, horizon, explained.background, "a representative sample of the cohort"
        )
        gaps = self.run.recorded_inputs[0].iloc[row].isna() & inputs.iloc[0].notna()
        if filled := [input_label(self.model, str(name)) for name, gap in gaps.items() if gap]:
            blocks.insert(1, Paragraph(text=f"Not recorded for this patient, and filled in: {listed(filled)}."))
        return blocks
