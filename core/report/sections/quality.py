"""What the data checks found."""

from collections import Counter
from collections.abc import Iterator

from ...analyses.quality import Quality
from ...results import Results
from ..building import SectionPlan
from ..document import Block, Paragraph, Table
from ..wording import NOT_APPLICABLE


def _quality(results: Results) -> Iterator[Block]:
    quality = results.detail(Quality)
    assert quality is not None
    tally = Counter(check.status for check in quality.checks)
    ran = len(quality.checks) - tally["not applicable"] - tally["skipped"]
    yield Paragraph(text=f"{tally['passed']} of the {ran} checks that applied were passed.", style="answer")
    if results.findings:
        yield Table(
            columns=["Finding", "Rows", "Consequence", "What to do"],
            rows=[
                [f.message, f"{f.count:,}" if f.count else NOT_APPLICABLE, f.consequence, f.fix]
                for f in results.findings
            ],
            widths=[3, 1, 3, 3],
            prose=[2, 3],
            note="A dash means that the finding has no count, or one that is suppressed.",
        )
    passed = "; ".join(check.title[0].lower() + check.title[1:] for check in quality.checks if check.status == "passed")
    yield Paragraph(text=f"Checks passed: {passed}.", style="method")


SECTION = SectionPlan("quality", 20, "Data checks", ("7", "11"), _quality)
