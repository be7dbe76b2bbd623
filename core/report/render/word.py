"""The report as an editable Word file."""

import io
from html import escape
from typing import Any

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from ..document import Block, Bullets, Document, Facts, Figure, FlowDiagram, Paragraph, Table
from .labels import printable_content
from .style import RULE, SMALL_PRINT
from .typesetting.columns import column_widths

_TEXT_WIDTH = Mm(174)
_TABLE_STYLE = "Light Shading"
_FONT_SIZES = {"Normal": 9.5, "Title": 15, "Footer": 7.5, "Caption": 8, "Heading 1": 12, "Heading 2": 10}
_RULED = f'<w:tcBorders><w:bottom w:val="single" w:sz="4" w:color="{RULE[1:]}"/></w:tcBorders>'
_SECOND_LINE = f'<w:b w:val="0"/><w:color w:val="{SMALL_PRINT[1:]}"/><w:sz w:val="13"/>'
_BOLD, _PLAIN = (f'<w:b w:val="{bold}"/><w:sz w:val="15"/>' for bold in (1, 0))
_MARGINS = '<w:left w:w="50" w:type="dxa"/><w:right w:w="50" w:type="dxa"/>'
_SPACING = '<w:spacing w:before="30" w:after="30"/>'


def render_word(document: Document, figures: list[bytes]) -> bytes:
    """For a document that is numbered. `figures` are PNG."""
    document = Document.model_validate(printable_content(document.model_dump()))
    word = _blank(document)
    pngs = iter(figures)
    for place, section in enumerate(document.sections):
        if place:
            word.add_heading(section.title, 1).paragraph_format.page_break_before = place == 1
        if place and section.tripod:
            _add_lead(word, f"TRIPOD+AI {', '.join(section.tripod)}")
        for block in section.blocks:
            if isinstance(block, Figure):
                holder = word.add_paragraph()
                holder.paragraph_format.keep_with_next, holder.alignment = True, WD_ALIGN_PARAGRAPH.CENTER
                holder.add_run().add_picture(io.BytesIO(next(pngs)), width=int(_TEXT_WIDTH * block.width_share()))
                word.add_paragraph(block.caption, "Caption")
            else:
                _add(word, block)
    output = io.BytesIO()
    word.save(output)
    return output.getvalue()


def _blank(document: Document) -> WordFile:
    word = docx.Document()
    word.core_properties.title, word.core_properties.author = document.title[:255], document.letterhead.name
    word.core_properties.comments = ""
    page = word.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(18)
    footer = page.footer.paragraphs[0]
    footer.text = f"{document.footer()} · Page "
    footer._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    styles: Any = word.styles
    # python-docx searches all styles for each paragraph, and its template has a hundred for tables alone.
    for style in [*styles]:
        if style.type == WD_STYLE_TYPE.TABLE and style.name not in ("Normal Table", "Table Grid", _TABLE_STYLE):
            style.delete()
    for name, size in _FONT_SIZES.items():
        styles[name].font.size = Pt(size)
    styles["Normal"].font.name = "Arial"
    styles["Normal"].paragraph_format.space_after = styles["Title"].paragraph_format.space_after = Pt(6)
    styles["Normal"].paragraph_format.line_spacing = 1
    styles["Caption"].font.bold, styles["Caption"].font.color.rgb = False, RGBColor.from_string(SMALL_PRINT[1:])
    if logo := document.letterhead.logo_png():
        word.add_picture(io.BytesIO(logo), height=Mm(11))
    word.add_paragraph(document.masthead(), "Caption")
    word.add_heading(document.title, 0)
    return word


def _add_lead(word: WordFile, text: str) -> None:
    """Small print that stays on the page of what follows it."""
    word.add_paragraph(text, "Caption").paragraph_format.keep_with_next = True


def _add(word: WordFile, block: Block) -> None:
    match block:
        case Paragraph(style="heading"):
            word.add_heading(block.text, 2)
        case Paragraph():
            paragraph = word.add_paragraph(style="Caption" if block.style == "method" else None)
            paragraph.add_run(block.text, "Strong" if block.style == "answer" else None)
            paragraph.paragraph_format.keep_with_next = block.style == "answer"
        case Bullets():
            for item in block.items:
                word.add_paragraph(item, "List Bullet")
        case Facts():
            labels, values = zip(*block.items, strict=True)
            head, row = (values, labels) if block.large else (labels, values)
            _add_table(word, Table(columns=[*head], rows=[[*row]], prose=[*range(len(labels))]))
        case FlowDiagram():
            rows = []
            for stage, excluded in block.stages:
                rows += [_split(stage, "\n"), *(_split(f"\u2003Excluded. {reason}", ": ") for reason in excluded)]
            rows += [_split(f"\u2003{ending}", "\n") for ending in block.endings]
            _add_table(word, Table(columns=["Stage", "Number"], rows=rows, widths=[2, 1]))
        case Table():
            _add_table(word, block)


def _split(text: str, separator: str) -> list[str]:
    """A label and its count."""
    label, _, count = text.rpartition(separator)
    return [label, count] if label else [count, ""]


def _add_table(word: WordFile, table: Table) -> None:
    if table.caption:
        _add_lead(word, table.caption)
    drawn = word.add_table(0, len(table.columns), _TABLE_STYLE)
    drawn.autofit = False
    # The style's banded rows and bold first column are turned off.
    [look] = drawn._tbl.tblPr.findall(qn("w:tblLook"))
    look.attrib.update({qn("w:val"): "0620", qn("w:noHBand"): "1", qn("w:firstColumn"): "0"})
    look.addprevious(parse_xml(f"<w:tblCellMar {nsdecls('w')}>{_MARGINS}</w:tblCellMar>"))
    widths = column_widths(table)
    for column, width in zip(drawn.columns, widths, strict=True):
        column.width = Mm(_TEXT_WIDTH.mm * width / sum(widths))
    # Written as XML, because python-docx takes a millisecond for each cell.
    rows = "".join(_row(table, number) for number in range(len(table.rows) + 1))
    drawn._tbl.extend(parse_xml(f"<w:tbl {nsdecls('w')}>{rows}</w:tbl>"))
    # Even when empty, since Word would join two tables that touch.
    word.add_paragraph(table.note, "Caption")


def _run(text: str, look: str) -> str:
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>' if text else ""


def _row(table: Table, number: int) -> str:
    """Row 0 is the head. No page ends with it, a subheading, the first row, the last but one, or a row over a note."""
    header, last = number == 0, len(table.rows)
    texts = table.columns if header else table.rows[number - 1]
    verdict = table.verdicts[number - 1] if number and table.verdicts else ""
    span = len(table.columns) if len(texts) == 1 else 1
    keep = "<w:keepNext/>" if number in (0, 1, last - 1) or span > 1 or (number == last and table.note) else ""
    cells = []
    for place, text in enumerate(texts):
        first, *rest = text.split("\n")
        bold = first if header or span > 1 else verdict if place == 1 else ""
        runs = _run(bold, _BOLD) + _run(first.removeprefix(bold), _PLAIN)
        runs += "".join(f"<w:r><w:br/></w:r>{_run(line, _SECOND_LINE)}" for line in rest)
        side = "center" if place and place not in table.prose else "left"
        paragraph = f'<w:p><w:pPr>{keep}{_SPACING}<w:jc w:val="{side}"/></w:pPr>{runs}</w:p>'
        cells.append(f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/>{"" if header else _RULED}</w:tcPr>{paragraph}</w:tc>')
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' if header else ''}</w:trPr>{''.join(cells)}</w:tr>"
