"""Runs the analyses in order and gathers their results."""

from collections.abc import Callable
from dataclasses import dataclass

from ...data.discovery import discover
from ..jobs.progress import Progress
from ..results import ModelFacts, Results
from ..run import Run


@dataclass(frozen=True)
class Analysis:
    """`run` adds values and curves to the results, suppressed, and may return a record to keep under `key`."""

    key: str
    order: int
    activity: str
    run: Callable[[Run, Results], object | None]


def analyse(run: Run, progress: Progress) -> Results:
    results = _empty_results(run)
    analyses: list[Analysis] = sorted(
        discover(__name__.rpartition(".")[0], "ANALYSIS", nested=True), key=lambda found: found.order
    )
    for place, analysis in enumerate(analyses):
        progress(0.15 + 0.7 * place / len(analyses), analysis.activity)
        if (record := analysis.run(run, results)) is not None:
            results.details[analysis.key] = record
    return results


def _empty_results(run: Run) -> Results:
    models = []
    for place, candidate in enumerate(run.candidates):
        model, risk_at = candidate.model, [h for h in run.horizons if run.predictions(h)[place].is_risk]
        title = (None if place else run.study.model_name) or model.title
        inputs, use = [*model.inputs], model.description.intended_use if model.description else None
        models.append(
            ModelFacts(candidate.name, title, model.citation, model.method, model.digest, inputs, use, risk_at)
        )
    labels = {name: v.label for candidate in run.candidates for name, v in candidate.model.inputs.items() if v.label}
    cohort = run.preparation.cohort
    return Results(
        run.study, run.outcome.kind, cohort.name, cohort.digest, models, run.horizons, run.thresholds, labels
    )
