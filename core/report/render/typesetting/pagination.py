"""Shares blocks of known height out among pages. Lengths are in points.

Typst alone leaves a gap wherever a figure does not fit, or floats it above its own heading, and it breaks a table
after any row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

# Each part of a broken table has at least this many rows, and this much of their height.
FEWEST_ROWS, LEAST_HEIGHT = 2, 40.0
# A section that goes on overleaf has at least this much on the page of its heading.
LEAST_OPENING = 85.0
# The gaps between a page's blocks may be widened by this share to fill it, or narrowed to this share to fit more.
MOST_STRETCH, TIGHTEST = 0.9, 0.6
# The share of a page that may stay blank before it is worth trying to fit more.
HARMLESS_BLANK = 0.08
# The share of a page beyond which the rest of a broken table is long.
LONG_REMAINDER = 0.4

Role = Literal["section", "lead", "figure", "text"]


@dataclass(frozen=True)
class Piece:
    """A block, or the rows of a table from `start` on. `place` is the block's place in the document.

    A section's heading and a `lead` stay with what follows. `height` leaves out a table's `rows` and its `note`.
    `tied` lists the rows that must not end a page.
    """

    place: int
    role: Role
    above: float
    height: float
    rows: tuple[float, ...] = ()
    note: float = 0
    tied: frozenset[int] = frozenset()
    start: int = 0

    @property
    def whole(self) -> float:
        return self.height + sum(self.rows) + self.note

    @property
    def leads(self) -> bool:
        return self.role in ("section", "lead")

    def cut(self, count: int) -> tuple["Piece", "Piece"]:
        first = replace(self, rows=self.rows[:count], note=0)
        return first, replace(self, rows=self.rows[count:], start=self.start + count)


def paginate(pieces: Sequence[Piece], page_height: float) -> list[list[Piece]]:
    """In order, except that a figure without room waits for the next page while what follows it moves up."""
    pages, left = [], list(pieces)
    while left:
        plain, tight = (_fill(left, page_height, tight=tight) for tight in (False, True))
        blank, tight_blank = (page_height - _used(_stretched(page, page_height)) for page, _ in (plain, tight))
        saves_a_page = bool(plain[1]) and not tight[1]
        page, left = tight if saves_a_page or blank > max(tight_blank, HARMLESS_BLANK * page_height) else plain
        pages.append(_stretched(page, page_height) if left else page)
    return pages


def _used(page: Sequence[Piece]) -> float:
    return sum(piece.above + piece.whole for piece in page)


def _fill(pieces: list[Piece], page_height: float, *, tight: bool) -> tuple[list[Piece], list[Piece]]:
    """One page, and what is left. On a `tight` one, the next section too may come before a waiting figure."""
    page: list[Piece] = []
    waiting: list[Piece] = []
    rest = pieces.copy()
    while rest:
        piece = replace(rest[0], above=rest[0].above * (TIGHTEST if tight else 1) if page else 0)
        room = page_height - _used(page) - piece.above
        if waiting and piece.role == "section" and (not tight or page[-1].leads):
            break
        if page and piece.role == "figure" and (waiting or piece.whole > room):
            waiting.append(rest.pop(0))
        elif piece.whole <= room:
            page.append(piece)
            rest.pop(0)
        elif count := _rows_that_fit(piece, room):
            first, rest[0] = piece.cut(count)
            # The table ends before the figures come, unless it is long and they belong to an earlier section.
            overdue = waiting and any(p.role == "section" and p.place > waiting[0].place for p in page)
            interrupt = overdue and rest[0].whole > LONG_REMAINDER * page_height
            return [*page, first], waiting + rest if interrupt else [rest[0], *waiting, *rest[1:]]
        else:
            break
    left, given = waiting + rest, {piece.place: piece for piece in pieces}
    while left and page and (page[-1].leads or _barely_begun(page, left)):
        left.insert(0, given[page.pop().place])
    if not page:
        return _overfull(pieces)
    return page, sorted(left, key=lambda piece: piece.place)


def _barely_begun(page: list[Piece], left: list[Piece]) -> bool:
    """Whether the page ends with no more than the first few lines of a section."""
    start = max((place for place, piece in enumerate(page) if piece.role == "section"), default=0)
    goes_on = start > 0 and next((p.role != "section" for p in left if p.place > page[start].place), False)
    return goes_on and _used(page[start:]) - page[start].above < LEAST_OPENING


def _rows_that_fit(table: Piece, room: float) -> int:
    """The most rows after which it may break, or 0."""
    for count in range(len(table.rows) - FEWEST_ROWS, FEWEST_ROWS - 1, -1):
        before, after = sum(table.rows[:count]), sum(table.rows[count:])
        may_break = min(before, after) >= LEAST_HEIGHT and table.start + count - 1 not in table.tied
        if may_break and table.height + before <= room:
            return count
    return 0


def _overfull(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """No page can hold what comes next by the rules, so the typesetter lets it run on."""
    end = next((place for place, piece in enumerate(pieces) if not piece.leads), len(pieces) - 1) + 1
    return [replace(pieces[0], above=0), *pieces[1:end]], pieces[end:]


def _stretched(page: list[Piece], page_height: float) -> list[Piece]:
    gaps = [piece.above * (not before.leads) for before, piece in zip([page[0], *page], page, strict=False)]
    stretch = min(max(page_height - _used(page), 0) / (sum(gaps) or 1), MOST_STRETCH)
    return [replace(piece, above=piece.above + stretch * gap) for piece, gap in zip(page, gaps, strict=True)]
