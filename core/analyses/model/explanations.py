"""How far each input moves the predictions of the model under review."""

from ....data.durations import Duration
from ...explanations.sample import Explained, explain_sample, has_quick_explanation
from ...explanations.summary import ExplanationSummary, summarise
from ...results import Results
from ...run import Run
from ..analysis import Analysis


def _horizons(run: Run) -> list[Duration]:
    candidate = run.candidates[0]
    return [candidate.only_at] if candidate.only_at else [run.study.duration(t) for t in run.study.horizon_times()]


def explain_run(run: Run) -> Explained:
    return explain_sample(run.candidates[0].model, run.inputs[0], _horizons(run), run.study.seed, run.outcome.weight)


def summarise_run(run: Run, explained: Explained) -> ExplanationSummary | None:
    groupings = {column.replace("_", " "): run.cohort.column(column) for column in run.study.groupings()}
    return summarise(explained, groupings, run.privacy, run.outcome.patient)


def _explanations(run: Run, results: Results) -> ExplanationSummary | None:
    model, wanted = run.candidates[0].model, run.study.explain
    if wanted is None:
        wanted = (
            model.recomputable and bool(model.inputs) and has_quick_explanation(model, run.inputs[0], _horizons(run))
        )
    return summarise_run(run, explain_run(run)) if wanted else None


ANALYSIS = Analysis("explanations", 62, "Explaining the predictions", _explanations)
