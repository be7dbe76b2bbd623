"""What the data checks found."""

from collections import Counter
from collections.abc import Callable, Iterator

from .....data.errors import without_clauses
from ....analyses.patients.quality import Missingness, Quality
from ....results import Results
from ...building import SectionPlan
from ...document import Axis, Block, Bullets, Chart, Figure, Paragraph, Series, Table
from ...parts.wording import NOT_APPLICABLE


def _bars(title: str, shares: list[tuple[str, float]]) -> Chart:
    names, values = [name for name, _ in shares], [share for _, share in shares]
    return Chart(
        title=title,
        x=Axis(label="Share of rows", percent=True, range=(0, min(1.0, 1.15 * max(*values, 0.05)))),
        y=Axis(names=names),
        series=[Series(kind="bars", x=[*values], y=[*range(len(values))])],
    )


def missingness_figure(found: Missingness, label: Callable[[str], str] = str) -> Iterator[Block]:
    if not found.by_column:
        return
    charts = [_bars("Missing, by column", [(label(name), share) for name, share in found.by_column.items()])]
    if found.by_group:
        groups = [(f"{label(column)}: {level}", share) for column, level, share in found.by_group]
        charts.append(_bars("Incomplete rows, by subgroup", groups))
    lacking = zip(("none", "one", "two", "three or more"), found.by_row, strict=False)
    tally = "; ".join(f"{words}, {count}" for words, count in lacking if count.high)
    caption = "Gaps in the columns in use." + (f" Rows by how many of them they lack: {tally}." if tally else "")
    yield Figure(charts=charts, caption=caption, compact=True)


def _quality(results: Results) -> Iterator[Block]:
    quality = results.detail(Quality)
    assert quality is not None
    tally = Counter(check.status for check in quality.checks)
    ran = len(quality.checks) - tally["not applicable"] - tally["skipped"]
    passed = "All" if tally["passed"] == ran else f"{tally['passed']} of the"
    yield Paragraph(text=f"{passed} {ran} checks that applied were passed.", style="answer")
    for overridden, last, caption in (
        (True, "Reason for going on", "Overridden stops"),
        (False, "What to do", "Warnings"),
    ):
        if findings := [f for f in results.findings if (f.override is not None) == overridden]:
            yield Table(
                caption=caption,
                columns=["Finding", "Rows", "Consequence", last],
                rows=[
                    [
                        f.message,
                        f"{f.count:,}" if f.count else NOT_APPLICABLE,
                        f.consequence,
                        f.override or _advice(f.fix),
                    ]
                    for f in findings
                ],
                widths=[3, 1, 3, 3],
                prose=[2, 3],
                note="" if all(f.count for f in findings) else "A dash means no count, or one that is suppressed.",
            )
    yield from missingness_figure(quality.missingness, results.label)
    if quality.notes:
        yield Paragraph(text="What was done to the file", style="heading")
        yield Bullets(items=quality.notes)
    for status, words in (("passed", "Checks passed"), ("skipped", "Checks that could not be run")):
        if titles := [check.title[0].lower() + check.title[1:] for check in quality.checks if check.status == status]:
            yield Paragraph(text=f"{words}: {'; '.join(titles)}.", style="method")


def _advice(fix: str) -> str:
    """A report's readers have no command line."""
    return without_clauses(fix, lambda clause: "--" in clause) or "Ask whoever prepared the data."


SECTION = SectionPlan("quality", 20, "Data checks", ("7", "11"), _quality)
