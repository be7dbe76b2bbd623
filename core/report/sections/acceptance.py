"""The evidence against the committee's criteria."""

from collections.abc import Iterator

from ...analyses.acceptance import Acceptance
from ...metrics import METRICS
from ...results import Results
from ...study.criteria import Criterion
from ..building import SectionPlan
from ..document import Block, Paragraph, Table
from ..wording import group_name, number, reasons, shown


def requirement(criterion: Criterion) -> str:
    metric = METRICS[criterion.metric]
    bounds = [("at least", criterion.minimum), ("at most", criterion.maximum)]
    return f"{metric.label} " + " and ".join(f"{word} {number(v, metric.style)}" for word, v in bounds if v is not None)


def _acceptance(results: Results) -> Iterator[Block]:
    if (acceptance := results.detail(Acceptance)) is None:
        return
    yield Paragraph(
        text="A criterion is met when its whole 95% interval is acceptable, not met when none of it is, and "
        "inconclusive otherwise. Criteria apply at the first horizon and threshold."
    )
    yield Table(
        columns=["Criterion", "Patients", "Evidence (95% limits)", "Finding"],
        rows=[
            [
                requirement(found.criterion),
                group_name(results, found.group) if found.group else "All",
                shown(found.criterion.metric, found.estimate),
                found.verdict.capitalize(),
            ]
            for found in acceptance.judgements
        ],
        widths=[2, 1.3, 1.5, 1],
        prose=[1],
        note=reasons([found.estimate for found in acceptance.judgements]),
    )


SECTION = SectionPlan("acceptance", 5, "Acceptance criteria", (), _acceptance)
