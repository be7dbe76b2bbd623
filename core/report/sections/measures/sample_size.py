"""Were there enough patients for precise results?"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....metrics import METRICS
from ....results import Results
from ...building import SectionPlan
from ...document import Paragraph, Table
from ...parts.wording import listed, meanings, number, percent

if TYPE_CHECKING:
    from ....assumptions.sample_size import SampleSize

_MEASURES = {
    "oe_ratio": "O/E ratio",
    "calibration_slope": "calibration slope",
    "auc": "AUC",
    "standardised_net_benefit": "standardised net benefit",
}


def sample_size_answer(found: "SampleSize") -> str:
    if not found.criteria:
        return " ".join(found.notes)
    needed = f"{found.needed:,} patients, about {found.needed * found.risk:,.0f} of them with the event"
    subject = "validation" if len(found.criteria) > 1 else _MEASURES[found.criteria[0].metric]
    if found.patients is None:
        return f"A precise {subject} needs {needed}."
    if short := [_MEASURES[c.metric] for c in found.criteria if c.needed > found.patients]:
        return (
            f"With {found.patients:,} patients, expect wider limits than usually aimed for on the {listed(short)}. "
            f"Meeting every target needs {needed}."
        )
    return f"{found.patients:,} patients are enough for a precise {subject}, which needs {needed}."


def sample_size_blocks(found: "SampleSize") -> Iterator[Paragraph | Table]:
    yield Paragraph(text=sample_size_answer(found), style="answer")
    if not found.criteria:
        return
    expected = [] if found.patients is None else ["Width to expect"]
    rows = [
        [
            _MEASURES[c.metric][0].upper() + _MEASURES[c.metric][1:],
            number(c.target),
            *([] if c.width is None else [number(c.width)]),
            f"{c.needed:,}",
        ]
        for c in found.criteria
    ]
    columns = ["Measure", "Target width of 95% limits", *expected, "Patients needed"]
    note = "The width is the distance from the lower limit to the upper. "
    note += meanings(c.metric for c in found.criteria if c.metric in METRICS)
    if any(c.metric == "standardised_net_benefit" for c in found.criteria):
        note += " Standardised net benefit: the share of events found, after a charge for each false alarm."
    yield Table(caption="Precision and the patients needed", columns=columns, rows=rows, note=note)
    if found.notes:
        yield Paragraph(text=" ".join(found.notes))
    how = "were simulated with the follow-up given" if found.simulated else "come from Riley's formulas"
    yield Paragraph(
        text=f"The figures {how}, for a well-calibrated model with an AUC of {number(found.auc)}, an overall risk of "
        f"{percent(found.risk)} and a threshold of {percent(found.threshold)}. They take no account of how the model "
        "really performs. Each subgroup needs as many patients again for the same precision.",
        style="method",
    )


def _sample_size(results: Results) -> Iterator[Paragraph | Table]:
    if found := results.details.get("sample_size"):
        yield from sample_size_blocks(found)


def _methods(results: Results) -> dict[str, str]:
    text = (
        "Sample size was judged by the expected width of each 95% interval (Riley et al. 2021), with simulation for an "
        "outcome with follow-up. The model was supposed to be well calibrated at the cohort's overall risk."
    )
    return {"Sample size": text} if "sample_size" in results.details else {}


SECTION = SectionPlan("sample_size", 100, "Sample size", ("10",), _sample_size, _methods)
