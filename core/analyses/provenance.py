"""What each model is for, and whether it has already seen these patients."""

from ..prediction.facts import model_facts
from ..results import Results
from ..run import Run
from .analysis import Analysis


def _provenance(run: Run, results: Results) -> dict[str, dict[str, str]] | None:
    for candidate in run.candidates:
        about = candidate.model.description
        if about and results.cohort_digest in about.updated_on:
            results.caveats.append(
                f"The baseline or calibration of '{candidate.name}' was fitted on this cohort, so its results are "
                "model updating, not validation. Validate it on other patients."
            )
    facts = {candidate.name: dict(model_facts(candidate.model)) for candidate in run.candidates}
    return {name: found for name, found in facts.items() if found} or None


ANALYSIS = Analysis("model_descriptions", 4, "Describing the models", _provenance)
