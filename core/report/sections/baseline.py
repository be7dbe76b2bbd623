"""The baseline table."""

from collections.abc import Iterator

from ...analyses.characteristics import Baseline, Characteristic
from ...analyses.flow import Flow
from ...privacy import Count
from ...results import Results
from ..building import SectionPlan
from ..document import Block, Table
from ..wording import plain, with_share


def _baseline(results: Results) -> Iterator[Block]:
    flow = results.detail(Flow)
    assert flow is not None
    if (baseline := results.detail(Baseline)) and baseline.characteristics:
        yield Table(
            caption="Characteristics of the analysed patients",
            columns=["Characteristic", "Median (quartiles) or number (%)", "Mean (SD)", "Missing"],
            rows=[row for found in baseline.characteristics for row in _rows(results, found, flow.analysed)],
            widths=[2, 2, 1.2, 1],
            note="Identifiers, dates and free text are not described. A range stands for a suppressed count.",
        )


def _rows(results: Results, found: Characteristic, total: Count) -> list[list[str]]:
    first = [results.label(found.column), "", "", with_share(found.missing, total)]
    if found.summary:
        mean, deviation, lower, median, upper = map(plain, found.summary)
        first[1:3] = f"{median} ({lower} to {upper})", f"{mean} ({deviation})"
    levels = [
        [f"\u2003{level.replace('_', ' ')}", with_share(count, total), "", ""] for level, count in found.levels.items()
    ]
    return [first, *levels]


SECTION = SectionPlan("baseline", 15, "Patient characteristics", ("20b",), _baseline)
