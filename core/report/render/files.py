"""Any document in every format: PDF, HTML, Word, and its tables and figures as files of their own."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from ..document import Document, Table
from .drawing.figures import draw_figure
from .html_page import render_html
from .numbering import numbered
from .pdf import typeset_pdf
from .spreadsheet import render_csv
from .typesetting.typesetter import rasterised
from .word import render_word


def render_files(document: Document) -> dict[str, bytes]:
    """By file name. Tables and figures lie in folders, and are named for their section."""
    document = numbered(document)
    # The typesetter releases the interpreter lock, so it works on the second core while Python draws.
    with ThreadPoolExecutor(1) as typesetter:
        svgs, images = [], []
        for _, figure in document.figures():
            svgs.append(draw_figure(figure))
            images.append(typesetter.submit(rasterised, svgs[-1]))
        pdf = typesetter.submit(typeset_pdf, document, svgs)
        pngs = [image.result() for image in images]
        others = {"report.html": render_html(document, svgs), "report.docx": render_word(document, pngs)}
        files = {"report.pdf": pdf.result(), **others}
    seen: Counter[str] = Counter()

    def next_name(stem: str) -> str:
        seen[stem] += 1
        return f"{stem}-{seen[stem]}"

    for section in document.sections:
        for table in (block for block in section.blocks if isinstance(block, Table)):
            rows = [[cell.replace("\n", " ").strip() for cell in row] for row in (table.columns, *table.rows)]
            files[f"{next_name(f'tables/{section.id}')}.csv"] = render_csv(rows)
    for (section, _), svg, png in zip(document.figures(), svgs, pngs, strict=True):
        name = next_name(f"figures/{section.id}")
        files |= {f"{name}.svg": svg.encode(), f"{name}.png": png}
    return files
