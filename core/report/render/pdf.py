"""Typesets a document as an archival PDF (PDF/A-2b)."""

import logging
from datetime import UTC, datetime

import typst

from ..document import Document
from .drawing.figures import draw_figure
from .numbering import numbered
from .typesetting.pages import paged
from .typesetting.typesetter import typeset

MISSING_FONT = (
    "Some characters print as empty boxes because this computer has no font for them. For Chinese or Japanese, install "
    "Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu; on Windows, the language's supplemental fonts) and run again."
)


def render_pdf(document: Document) -> bytes:
    document = numbered(document)
    return typeset_pdf(document, [draw_figure(figure) for _, figure in document.figures()])


def typeset_pdf(document: Document, svgs: list[str]) -> bytes:
    """For a document that is numbered, and whose figures are drawn."""
    footer, written = {"footer": document.footer()}, datetime.fromisoformat(document.date).replace(tzinfo=UTC)
    try:
        return typeset("report.typ", paged(document, svgs) | footer, pdf_standards="a-2b", timestamp=written)
    except typst.TypstError as error:
        # The archival standard refuses a character that no font has, which is how we learn of it.
        if "could not be displayed" not in str(error):
            raise
    logging.getLogger("cohortlens").warning(MISSING_FONT)
    return typeset("report.typ", paged(document, svgs, MISSING_FONT) | footer, timestamp=written)
