"""Where a printed figure's panels and legends go, in points.

The margins follow from the labels' lengths. matplotlib's layout engines would find the same by drawing each figure
several times, which takes most of a small run.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from matplotlib.font_manager import findfont, get_font

from ..labels import is_wide

PAGE_WIDTH = 493.0
FONT_SIZE, LINE = 7.0, 8.6
LEGEND_KEY, LEGEND_LINE = 34.0, 9.6
PANEL_GAP = 14.0
# The room that matplotlib leaves for a character that its font lacks.
_BORROWED_GLYPH = 1.16


@cache
def _advance(character: str) -> float:
    """As a share of the font's size."""
    font = get_font(findfont("DejaVu Sans"))
    if is_wide(character) or not font.get_char_index(ord(character)):
        return _BORROWED_GLYPH
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100


def widest(texts: Iterable[str]) -> float:
    """The width of the longest line."""
    return FONT_SIZE * max((sum(map(_advance, line)) for text in texts for line in text.split("\n")), default=0)


def tallest(texts: Iterable[str]) -> float:
    return LINE * max((text.count("\n") + 1 for text in texts if text), default=0)


@dataclass(frozen=True)
class Legend:
    """Entries in as many columns as fit, beneath the chart, where they cover no data."""

    labels: list[str]
    room: float

    @property
    def columns(self) -> int:
        fitting = max(1, int(self.room // (widest(self.labels) + LEGEND_KEY)))
        return math.ceil(len(self.labels) / math.ceil(len(self.labels) / fitting))

    @property
    def height(self) -> float:
        return LEGEND_LINE * math.ceil(len(self.labels) / self.columns) + 4 if self.labels else 0


def panel_edges(width: float, margins: list[tuple[float, float]]) -> tuple[list[float], float]:
    """The left edge of each panel, given what it needs to its left and right, and the width that they all share."""
    each = (width - sum(map(sum, margins)) - PANEL_GAP * (len(margins) - 1)) / len(margins)
    edges, position = [], 0.0
    for left, right in margins:
        edges.append(position + left)
        position += left + each + right + PANEL_GAP
    return edges, max(each, LINE)
