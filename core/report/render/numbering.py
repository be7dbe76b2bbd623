"""The document as it is read from first page to last, in the PDF, Word and HTML."""

from itertools import count
from string import ascii_uppercase

from ..document import Block, Document, Figure, Paragraph, Table


def numbered(document: Document) -> Document:
    """With numbers in its headings and captions. A figure that page one has already shown becomes a reference to it;
    on screen, where a section is read alone, it stays."""
    front, *rest = document.sections
    counts = {name: count(1) for name in ("table", "figure", "section")}
    letters = iter(ascii_uppercase)
    shown = [chart for block in front.blocks if isinstance(block, Figure) for chart in block.charts]

    def captioned(block: Block) -> Block:
        if not (isinstance(block, Table | Figure) and block.caption):
            return block
        caption = f"{block.type.capitalize()} {next(counts[block.type])}. {block.caption}"
        return block.model_copy(update={"caption": caption})

    def unrepeated(block: Block) -> Block:
        if isinstance(block, Figure) and all(chart in shown for chart in block.charts):
            return Paragraph(text=f"{block.alternative_text()}: see the figure on page one.")
        return block

    sections = [front.model_copy(update={"blocks": [*map(captioned, front.blocks)]})]
    for section in rest:
        title = f"{next(letters if section.appendix else counts['section'])} {section.title}"
        blocks = [captioned(unrepeated(block)) for block in section.blocks]
        sections.append(section.model_copy(update={"title": title, "blocks": blocks}))
    return document.model_copy(update={"sections": sections})
