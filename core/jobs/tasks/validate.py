"""Run a study and keep its report."""

from typing import Any

from ...store.runs import save_run
from ...study.study import make_study
from ...workflow import run_study
from ..progress import Progress


def perform(arguments: dict[str, Any], progress: Progress) -> dict[str, Any]:
    report = run_study(make_study(arguments["study"]), progress=progress)
    progress(0.88, "Typesetting the report")
    return {"run": save_run(report, arguments.get("follows"))}
