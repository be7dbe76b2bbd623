"""Develop a model, register it and keep its report."""

from typing import Any

from ...development.plan import make_plan
from ...development.workflow import develop, keep
from ..progress import Progress


def perform(arguments: dict[str, Any], progress: Progress) -> dict[str, Any]:
    report = develop(make_plan(arguments["plan"]), progress=progress)
    progress(0.9, "Typesetting the report")
    model = report.model
    return {"run": keep(report), "model": f"store:{model.digest}", "holds_patient_data": model.holds_patient_data}
