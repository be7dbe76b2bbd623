"""How large a cohort may be. A file beyond a limit is refused before it can fill memory or disk."""

import gzip
import re
import zipfile
import zlib
from pathlib import Path

from ..errors import InputError

MOST_ROWS = 10_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 2_000_000_000
LARGEST_FILE = 20_000_000_000
LARGEST_WORKBOOK = 1_000_000_000
MOST_WORKBOOK_CELLS = 25_000_000
MOST_EXPANSION = 200
_HARMLESS = 50_000_000
_PIECE = 1 << 22


def require_size(name: str, rows: int, columns: int) -> None:
    for count, most, what in (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(f"'{name}' has more than the limit of {most:,} {what}. Export only what the study needs.")


def require_bytes(name: str, size: int, packed: int, most: int = LARGEST_FILE) -> None:
    """`packed` is the size before unpacking."""
    if size > most:
        raise InputError(f"'{name}' holds more than the limit of {most / 1e9:g} GB. Export fewer columns, as CSV.")
    if size > max(_HARMLESS, MOST_EXPANSION * packed):
        raise InputError(
            f"'{name}' unpacks to over {MOST_EXPANSION} times its size, which is the limit. Give it as plain CSV."
        )


def unpack_gzip(path: Path, name: str, target: Path) -> None:
    try:
        with path.open("rb") as packed, gzip.open(packed) as content, target.open("wb") as copy:
            while piece := content.read(_PIECE):
                require_bytes(name, copy.tell() + len(piece), packed.tell())
                copy.write(piece)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"'{name}' is damaged or was cut short. Copy or export it again.") from None


def require_modest_workbook(path: Path, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away costs as much as filling it."""
    with zipfile.ZipFile(path) as archive:
        require_bytes(name, sum(part.file_size for part in archive.infolist()), path.stat().st_size, LARGEST_WORKBOOK)
        for part in archive.infolist():
            rows, columns, tail = 0, 0, b""
            with archive.open(part) as content:
                while piece := content.read(_PIECE):
                    text, tail = tail + piece, piece[-200:]
                    letters = set(re.findall(rb"""r=["']([A-Za-z]{1,7})\d+["'][^<>/]*>""", text))
                    numbers = set(re.findall(rb"""r=["'][A-Za-z]*(\d{1,12})["'][^<>/]*>\s*<(?![^>]*/>)""", text))
                    rows, columns = max([rows, *map(int, numbers)]), max([columns, *map(_column_number, letters)])
                    if rows * columns > MOST_WORKBOOK_CELLS:
                        raise InputError(
                            f"A sheet of '{name}' spans more than the limit of {MOST_WORKBOOK_CELLS:,} cells. Clear "
                            "stray cells outside the table, or save it as CSV."
                        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
