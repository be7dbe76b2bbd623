"""A document as the templates read it: one run of blocks, measured and then shared out among pages."""

from collections.abc import Iterator
from typing import Any

from ...document import Block, Bullets, Document, Figure, Table
from ..labels import printable_content
from .columns import column_widths, type_size
from .pagination import Piece, Role, paginate
from .typesetter import measured

Json = dict[str, Any]

# A first page that is less full than this is not worth a page of its own.
_LEAST_FILL = 0.75
_FEWEST_FOR_CONTENTS = 4
# In points: the gap above each kind of block, and what is kept free against rounding.
_GAPS = {"masthead": 0, "section": 20, "heading": 11, "paragraph": 9, "bullets": 7}
_GAP, _GAP_AFTER_HEADING, _SLACK = 11, 7, 1


def paged(document: Document, svgs: list[str], notice: str = "") -> Json:
    """What report.typ prints. `notice` stands above the title."""
    drawn, (front, *sections) = iter(svgs), document.sections
    masthead = {"type": "masthead", "id": front.id, "kind": document.masthead(), "title": document.title}
    blocks = [masthead | {"notice": notice}, *(part for block in front.blocks for part in _parts(block, drawn))]
    on_front = len(blocks)
    if len(sections) >= _FEWEST_FOR_CONTENTS:
        blocks.append({"type": "contents", "entries": [[section.id, section.title] for section in sections]})
    for section in sections:
        blocks.append({"type": "section", **section.model_dump(include={"id", "title", "tripod"})})
        blocks += [part for block in section.blocks for part in _parts(block, drawn)]
    blocks = printable_content(blocks)
    blocks[0]["logo"] = list(document.letterhead.logo_png())
    for before, block in zip([blocks[0], *blocks], blocks, strict=False):
        block["above"] = _gap(before, block)

    sizes = measured({"blocks": blocks, "front": on_front})
    if sizes["factor"] is None or (sections and sizes["fill"] < _LEAST_FILL):
        on_front = 0
    pieces = [_piece(place, blocks, size) for place, size in enumerate(sizes["blocks"]) if place >= on_front]
    pages = [
        [blocks[p.place] | {"above": p.above, "start": p.start, "end": p.start + len(p.rows)} for p in page]
        for page in paginate(pieces, sizes["page"] - _SLACK)
    ]
    return {"title": blocks[0]["title"], "front": blocks[:on_front], "factor": sizes["factor"], "pages": pages}


def _parts(block: Block, svgs: Iterator[str]) -> list[Json]:
    """A list may break between its items, so each is a block."""
    match block:
        case Figure():
            return [{"type": "figure", "caption": block.caption, "svg": next(svgs), "alt": block.alternative_text()}]
        case Table():
            return [block.model_dump() | {"widths": column_widths(block), "size": type_size(block)}]
        case Bullets():
            return [{"type": "bullets", "items": [item]} for item in block.items]
    return [block.model_dump()]


def _gap(before: Json, block: Json) -> float:
    if before.get("style") == "heading":
        return _GAP_AFTER_HEADING
    return _GAPS.get("heading" if block.get("style") == "heading" else block["type"], _GAP)


def _role(block: Json, following: Json | None) -> Role:
    if block["type"] in ("section", "figure"):
        return block["type"]
    has_more = following is not None and following["type"] != "section"
    return "lead" if has_more and block.get("style") in ("heading", "answer") else "text"


def _piece(place: int, blocks: list[Json], size: Json) -> Piece:
    block, following = blocks[place], blocks[place + 1] if place + 1 < len(blocks) else None
    rows = block.get("rows", [])
    # A subheading stays with its first row, and so does a characteristic with its first, indented, level.
    indented = [row[0].startswith("\u2003") for row in rows]
    tied = frozenset(n for n, row in enumerate(rows[:-1]) if len(row) == 1 or indented[n + 1] > indented[n])
    return Piece(place, _role(block, following), block["above"], size["height"], (*size["rows"],), size["note"], tied)
