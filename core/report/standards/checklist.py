"""The TRIPOD+AI checklist: where the report answers each item, what the authors said, and what is still open."""

from collections.abc import Mapping, Sequence

from ..document import Paragraph, Section, Table
from .tripod_items import PARTS, Item


def checklist_section(sections: Sequence[Section], answers: Mapping[str, str], *, development: bool = False) -> Section:
    """An author's answer is printed as given, and never supplied for them."""
    rows: list[list[str]] = []
    links: list[list[str]] = []
    for part, items in PARTS.items():
        rows.append([part])
        links.append([])
        for item in items:
            if development or item.only_for != "development":
                found = [section for section in sections if item.number in section.tripod]
                answer = answers.get(item.number, "").strip()
                where = "; ".join(section.title for section in found)
                rows.append([item.number, item.question, _state(item, answer, bool(found)), where])
                links.append([section.id for section in found])
    listed = [row for row in rows if len(row) > 1]
    still_open = sum(not answers.get(row[0], "").strip() and row[2].startswith("Open") for row in listed)
    summary = f"{still_open} of the {len(listed)} items are open: only the study's authors can complete them."
    table = Table(
        columns=["Item", "Question", "Answer", "In this report"],
        rows=rows,
        links=links,
        widths=[0.5, 5.6, 3 if answers else 1.15, 3.1],
        prose=[1, 2, 3],
        note="Items follow Collins et al., BMJ 2024;385:e078378, in our own words.",
    )
    lead = Paragraph(text=summary if still_open else f"All {len(listed)} items are answered.", style="answer")
    return Section(id="checklist", title="TRIPOD+AI checklist", blocks=[lead, table], appendix=True)


def _state(item: Item, answer: str, in_report: bool) -> str:
    if answer:
        return " ".join(answer.split())
    if item.source == "software":
        return "Reported" if in_report else "Not done"
    return "Open in part" if in_report else "Open"
