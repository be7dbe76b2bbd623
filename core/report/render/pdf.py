"""Typesets a document as an archival PDF (PDF/A-2b)."""

import logging
from datetime import UTC, datetime
from pathlib import Path

import typst

from ..document import FOOTER, Document
from .artwork import alternative_text
from .print_charts import draw_figure
from .style import printable, printable_content
from .typesetter import typeset

_TEMPLATE = Path(__file__).with_name("report.typ")
MISSING_FONT = (
    "Some characters print as empty boxes because this computer has no font for them. For Chinese or Japanese, install "
    "Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu; on Windows, the language's supplemental fonts) and run again."
)


def render_pdf(document: Document, svgs: list[str] | None = None) -> bytes:
    """`svgs` are its figures, if they are already drawn."""
    svgs = svgs or [draw_figure(figure) for _, figure in document.figures()]
    content = printable_content(
        document.model_dump(exclude={"sections": {"__all__": {"blocks": {"__all__": {"charts"}}}}})
    )
    drawn = [block for section in content["sections"] for block in section["blocks"] if block["type"] == "figure"]
    for block, (_, figure), svg in zip(drawn, document.figures(), svgs, strict=True):
        block |= {"svg": svg, "alt": alternative_text(figure)}
    content |= {
        "logo": list(document.letterhead.logo_png()),
        "masthead": printable(document.masthead()),
        "footer": FOOTER,
    }
    written = datetime.fromisoformat(document.date).replace(tzinfo=UTC)
    try:
        return typeset(_TEMPLATE, content, pdf_standards="a-2b", timestamp=written)
    except typst.TypstError as error:
        # The archival standard refuses a character that no font has, which is how we learn of it.
        if "could not be displayed" not in str(error):
            raise
    logging.getLogger("cohortlens").warning(MISSING_FONT)
    return typeset(_TEMPLATE, content | {"notice": MISSING_FONT}, timestamp=written)
