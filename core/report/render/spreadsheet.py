"""CSV that a spreadsheet opens as text and numbers, never as formulas."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?")


def spreadsheet_safe(cell: object) -> object:
    """Text that would start a formula gets a leading apostrophe. Numbers stay numbers."""
    risky = isinstance(cell, str) and _FORMULA_START.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def render_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """With a byte-order mark, without which Excel misreads UTF-8. Text is quoted, whatever the reader's separator."""
    output = io.StringIO()
    csv.writer(output, quoting=csv.QUOTE_NONNUMERIC).writerows(map(spreadsheet_safe, row) for row in rows)
    return output.getvalue().encode("utf-8-sig")
