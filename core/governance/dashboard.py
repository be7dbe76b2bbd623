"""The models' standings, counted and put into words."""

from datetime import date

from ..report.sections.committee.acceptance import tally_in_words
from ..store.decisions import APPROVALS
from .inventory import Standing


def tallies(models: list[Standing], today: date) -> dict[str, int]:
    return {
        "Overdue for review": sum(model.overdue(today) for model in models),
        # Being overdue is one of a model's concerns, and is counted above.
        "With an alert": sum(len(model.concerns(today)) > model.overdue(today) for model in models),
        "Awaiting a decision": sum(model.status == "under review" for model in models),
        "Approved": sum(model.status in APPROVALS for model in models),
    }


def latest_evidence(model: Standing) -> str:
    if model.evidence is None:
        return "No evidence yet: it has not been validated here."
    run, evidence = model.runs[0], model.evidence
    criteria = f"Criteria: {tally_in_words(evidence.criteria)}." if evidence.criteria else "No criteria were set."
    changed = " They were changed afterwards." if evidence.criteria_changed else ""
    lines = [evidence.headline, criteria + changed, f"{run.cohort_name}, {run.finished:%d %b %Y}"]
    return "\n".join(filter(None, lines))
