"""What each model is for, and whether it has already seen these patients."""

from ...intake.candidates import Candidate
from ...prediction.facts import model_facts
from ...results import Results
from ...run import Run
from ..analysis import Analysis


def seen_before(candidate: Candidate, cohort_digest: str) -> list[str]:
    """The caveat for a model that was developed or updated on this very cohort, if it was."""
    about = candidate.model.description
    if about and cohort_digest in about.updated_on:
        return [
            f"The baseline or calibration of '{candidate.name}' was fitted on this cohort, so its results are "
            "model updating, not validation. Validate it on other patients."
        ]
    if about and about.development and about.development.cohort_digest == cohort_digest:
        return [
            f"'{candidate.name}' was developed on this cohort, so these results flatter it and are no validation. "
            "Validate it on other patients."
        ]
    return []


def _provenance(run: Run, results: Results) -> dict[str, dict[str, str]] | None:
    for candidate in run.candidates:
        results.caveats += seen_before(candidate, results.cohort_digest)
    facts = {candidate.name: dict(model_facts(candidate.model)) for candidate in run.candidates}
    return {name: found for name, found in facts.items() if found} or None


ANALYSIS = Analysis("model_descriptions", 4, "Describing the models", _provenance)
