"""One look for screen and print: the Okabe-Ito colours, each with its own dash and marker so that grey will do."""

import re
import textwrap
import unicodedata
from dataclasses import dataclass
from typing import Any

from ..document import Chart, Series

INK, GREY, RULE = "#1c2733", "#6b7785", "#dde3e9"
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES: tuple[tuple[int, ...], ...] = ((), (4, 2), (1, 1), (5, 1, 1, 1), (8, 2), (3, 1, 1, 1, 1, 1))
REFERENCE_DASHES: tuple[tuple[int, ...], ...] = ((2, 3), ())


@dataclass(frozen=True)
class Pen:
    colour: str
    dash: tuple[int, ...]
    marker: int


def pens(chart: Chart) -> list[tuple[Series, Pen]]:
    """Each series with how it is drawn. Grey references differ from each other by their dashes."""
    drawn, references = [], 0
    for series in chart.series:
        if series.colour is None:
            drawn.append((series, Pen(GREY, REFERENCE_DASHES[references % 2], 0)))
            references += 1
        else:
            drawn.append(
                (series, Pen(PALETTE[series.colour % len(PALETTE)], DASHES[series.colour % len(DASHES)], series.colour))
            )
    return drawn


def printable(text: str) -> str:
    """Without the control characters that SVG and Word refuse."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)


def printable_content(content: Any) -> Any:
    """The same for every string in nested lists and dictionaries."""
    if isinstance(content, dict):
        return {key: printable_content(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [printable_content(value) for value in content]
    return printable(content) if isinstance(content, str) else content


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def text_length(text: str) -> int:
    """A Chinese or Japanese character takes the room of two letters."""
    return len(text) + sum(map(is_wide, text))


def wrapped(text: str, width: int, lines: int = 2) -> list[str]:
    """A label in at most so many lines. One too long loses its middle, since labels often differ only at the end."""
    text = " ".join(printable(text).split())
    width = max(width * len(text) // (text_length(text) or 1), 4)
    if len(whole := textwrap.wrap(text, width)) <= lines:
        return whole or [""]
    if lines == 1:
        return [f"{text[: width // 2].rstrip()}…{text[1 - width // 2 :].lstrip()}"]
    return [*whole[: lines - 1], f"…{text[1 - width :].lstrip()}"]


def shares_rows(charts: list[Chart]) -> bool:
    return bool(charts[0].y.names) and all(chart.y.names == charts[0].y.names for chart in charts)
