"""Do the results hold under other rules?"""

from collections.abc import Iterator

from .....validation.estimate import Estimate
from ....analyses.measures.sensitivity import Sensitivity
from ....metrics import METRICS
from ....results import Results
from ...building import SectionPlan
from ...document import Block, Paragraph
from ...parts.tables import side_by_side
from ...parts.wording import listed


def _moved(main: Estimate, other: Estimate | None) -> bool:
    if other is None or other.value is None or main.lower is None or main.upper is None:
        return False
    return not main.lower <= other.value <= main.upper


def _answer(record: Sensitivity) -> str:
    main, *others = record.variations
    moved = {
        other.name: [
            METRICS[name].label for name, own in main.estimates.items() if _moved(own, other.estimates.get(name))
        ]
        for other in others
    }
    if changes := [f"{name} ({listed(labels)})" for name, labels in moved.items() if labels]:
        return f"Some results fall outside the limits of the main analysis: {'; '.join(changes)}."
    measures = [(main.estimates[m], e) for o in others for m, e in o.estimates.items() if m not in ("n", "events")]
    if any(own.lower is None or other.value is None for own, other in measures):
        return "Some results cannot be compared. No other falls outside the limits of the main analysis."
    return "Under each other rule, every result stays within the limits of the main analysis."


def _sensitivity(results: Results) -> Iterator[Block]:
    if (record := results.detail(Sensitivity)) is None:
        return
    yield Paragraph(text=_answer(record), style="answer")
    rows = [(variation.name, variation.estimates) for variation in record.variations]
    yield side_by_side(results, results.horizons[0], "The main results under other rules", rows, ("n", "events"))
    notes = [variation.note for variation in record.variations if variation.note]
    notes.append("The analyses share most of their patients, so overlapping limits are no test of a difference.")
    yield Paragraph(text=" ".join(notes), style="method")


def _methods(results: Results) -> dict[str, str]:
    study, found = results.study, {}
    if study.prevalence is not None or study.control_fraction is not None:
        found["Case-control sampling"] = (
            "Each control was weighted by the inverse of its chance of being sampled, relative to a case's. The limits "
            "allow for sampling error in the share with the event, even where that share is known."
        )
    if study.last_event_free:
        found["Event times"] = (
            f"An event was known only to lie between '{study.last_event_free}' and the end of follow-up, and was "
            f"placed at the {study.event_placed_at} of that interval. The limits take this time as exact."
        )
    if study.censoring_covariates:
        found["Loss to follow-up"] = (
            "In a sensitivity analysis, censoring weights came from a Cox model of loss to follow-up on the prediction "
            f"and {listed([*study.censoring_covariates], 30)}, refitted in each resample unless the cohort was large."
        )
    return found


SECTION = SectionPlan("sensitivity", 110, "Sensitivity analyses", ("12e", "23a"), _sensitivity, _methods)
