"""Makes users' words fit to print: without control characters, and in the room that there is."""

import re
import textwrap
import unicodedata
from typing import Any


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
