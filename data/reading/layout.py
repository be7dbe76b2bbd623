"""Finds the table among the rows of a sheet or text file: its header, and the rows that are not patients."""

# pyright: reportAttributeAccessIssue=false

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...validation.arrays import Flags
from ..errors import InputError
from ..notes import Note
from .numbers import matches
from .spellings import MISSING, MISSING_NUMBER

SAMPLE_ROWS = 400
CELLS_IN_BLOCK = 500_000
Block = list[pa.Array]

_ABSENT = {*map(str.lower, MISSING), *MISSING_NUMBER}
VALUE = re.compile(r"[-+−<>≤≥=\" ]*[.,]?\d[-+\d.,:/'’%eETZ\"\s]*")
_UNIT = re.compile(
    r"[-=–]+|[(\[].*[)\]]|[%°].?|\S*[a-zµμ\d²³]/[a-z\d.²]+|[ymd]{2,4}([-/.][ymd]{2,4}){2}|units?|[kmµμnc]?(g|m|l|mol)|mmhg|bpm"
    r"|(year|month|week|day|hour|minute|point|count|date|number|text|code|score)s?|yrs?|min|einheit|单位|単位",
    re.IGNORECASE,
)
_SUMMARY_WORDS = (
    "(grand |sub-?)?(totals?|average|count)|sum|mean|median|gesamt(ergebnis)?|summe|totaal|合计|总计|合計|総計|平均"
    "|grand (max|min|product|stddevp?|varp?)|total g[eé]n[eé]ral"
)
_TOTAL = rf"(?i)^\s*({_SUMMARY_WORDS})\s*(:.*|\(.*)?$"
_STATISTIC = r"(?i)(n|s\.?d\.?|se|iqr|st(d|andard)?\.? ?(dev\w*\.?|error)?|min(imum)?|max(imum)?|missing|%):?"
_MOST_CLOSING_ROWS = 20
_SAMPLE_CELLS, _FEWEST_SAMPLE_ROWS = 50_000, 60


@dataclass(frozen=True)
class Layout:
    """`body` is the place of the first row after the header."""

    names: list[str]
    body: int
    notes: list[Note]


def find_layout(name: str, rows: Sequence[Sequence[str]], header_row: int | None) -> Layout:
    """From the first rows. The header is the row with most different names before the values begin."""
    rows = rows[: (header_row or 0) + max(_SAMPLE_CELLS // max([1, *map(len, rows)]), _FEWEST_SAMPLE_ROWS)]
    filled = [{place: cell.strip() for place, cell in enumerate(row) if cell.strip()} for row in rows]
    if not any(filled):
        raise InputError(f"'{name}' is empty. Export it again, with a header row and one row per patient.")
    if header_row is not None and not any(filled[header_row - 1 : header_row]):
        raise InputError(f"Row {header_row} of '{name}' is empty, so it cannot be the header. Check --header-row.")
    numeric = _numeric_columns(filled)
    header = _header(name, filled, numeric) if header_row is None else header_row - 1
    if header_row is None and _completes_header(filled[header : header + 2], numeric):
        header += 1
    names = [cell.strip() for cell in rows[header]]
    above = filled[header - 1] if header else {}
    # Where names are set in two rows, a name merged over both is stored in the upper one.
    names = [text or (above.get(place, "") if len(above) > 1 else "") for place, text in enumerate(names)]
    notes = []
    if titles := sum(map(bool, filled[:header])):
        notes.append(Note("rows", f"Passed over: lines above the header ({titles})"))
    if units := any(_is_units(row, numeric) for row in filled[header + 1 : header + 2]):
        notes.append(Note("rows", "Passed over: a line of units under the header"))
    return Layout(names, header + 1 + units, notes)


def _numeric_columns(filled: list[dict[int, str]]) -> set[int]:
    body = [row for row in filled if row]
    cells = [
        (place, cell)
        for row in body[len(body) // 2 :][:30]
        for place, cell in row.items()
        if cell.lower() not in _ABSENT
    ]
    seen, values = Counter(place for place, _ in cells), Counter(p for p, cell in cells if VALUE.fullmatch(cell))
    return {place for place, count in values.items() if 2 * count > seen[place]}


def _holds_values(row: dict[int, str], numeric: set[int]) -> bool:
    cells = [cell for place, cell in row.items() if place in numeric and cell.lower() not in _ABSENT]
    return 2 * sum(bool(VALUE.fullmatch(cell)) for cell in cells) >= max(len(cells), 1)


def _header(name: str, filled: list[dict[int, str]], numeric: set[int]) -> int:
    widths = sorted(len(row) for row in filled if row)
    wide = next(place for place, row in enumerate(filled) if len(row) > 0.7 * widths[len(widths) * 3 // 4])
    first = next((p for p in range(wide, len(filled)) if _holds_values(filled[p], numeric)), None)
    if first is None or first > wide + 10:
        return wide
    candidates = [place for place in range(first) if 2 * len(filled[place]) >= len(filled[first])]
    if candidates:
        return max(candidates, key=lambda place: (len(set(filled[place].values())), -abs(place - wide)))
    if any(
        place in numeric and not VALUE.fullmatch(cell) and cell.lower() not in _ABSENT
        for place, cell in filled[first].items()
    ):
        return first
    raise InputError(
        f"'{name}' seems to have no header: row {first + 1} already holds values. Add a row of column names, or "
        f"if those are the names, give --header-row {first + 1}."
    )


def _completes_header(rows: list[dict[int, str]], numeric: set[int]) -> bool:
    """Whether the second row names columns of numbers that the first leaves blank, as under a merged heading."""
    upper, lower = rows[0], rows[-1]
    named = {place for place, cell in lower.items() if cell.lower() not in _ABSENT and not VALUE.fullmatch(cell)}
    return bool(named & numeric - upper.keys()) and not _holds_values(lower, numeric) and not _is_units(lower, numeric)


def _is_units(row: dict[int, str], numeric: set[int]) -> bool:
    cells = [cell for cell in row.values() if cell.lower() not in _ABSENT or "-" in cell]
    if not numeric & set(row) or any(VALUE.fullmatch(row[place]) for place in numeric & set(row)):
        return False
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= max(len(cells), 1)


def is_remark(text: str) -> bool:
    """Whether a lone cell under the table is a footnote, such as '(600 rows affected)', and not a patient's id."""
    return bool(re.match(_TOTAL, text) or re.match(r"\s*([#*`(\x1a]|\D\S*\s+\S*[^\W\d_]|\d+ [^\W\d_]{3})", text))


def text_block(rows: Sequence[Sequence[str]], width: int) -> Block:
    """Rows of cells as columns of text, null where missing."""
    columns = (
        pa.array([row[place] if place < len(row) else None for row in rows], pa.string()) for place in range(width)
    )
    missing = pa.array(MISSING)
    return [pc.if_else(pc.is_in(column, missing), None, column) for column in map(pc.utf8_trim_whitespace, columns)]


def blank_rows(block: Block) -> Flags:
    left = np.arange(len(block[0]))
    for column in block:
        cells = column if len(left) == len(column) else column.take(left)
        left = left[pc.or_kleene(cells.is_null(), pc.utf8_is_space(cells)).to_numpy(zero_copy_only=False)]
        if not len(left):
            break
    flags = np.zeros(len(block[0]), bool)
    flags[left] = True
    return flags


def repeated_headers(block: Block, names: list[str]) -> Flags:
    """Where files were joined end to end."""
    same = np.ones(len(block[0]), bool)
    for column, name in zip(block, names, strict=True):
        if name and same.any():
            same &= pc.equal(pc.utf8_trim(column, " \ufeff"), name).fill_null(False).to_numpy(zero_copy_only=False)
    return same


def closing_rows(block: Block) -> int:
    """How many of the last rows are totals or footnotes. 'SD' or 'Max' counts only somewhere under a plainer one."""
    rows, closing = len(block[0]), 0
    last = zip(*(column[max(rows - _MOST_CLOSING_ROWS, 0) :].to_pylist() for column in block), strict=True)
    for count, row in enumerate(reversed(list(last)), 1):
        cells = {place: cell.strip() for place, cell in enumerate(row) if cell and cell.strip()}
        place, text = next(((place, cell) for place, cell in cells.items() if not VALUE.fullmatch(cell)), (0, ""))
        begins_row = place == min(cells, default=0)
        footnote = is_remark(text) if len(cells) == 1 else len(cells) == 2 and begins_row and text.endswith(":")
        set_apart = begins_row or len(cells) < len(row)
        if (footnote and len(row) > 2) or _names_a_total(text, block[place][: rows - count], set_apart=set_apart):
            closing = count
        elif not re.fullmatch(_STATISTIC, text):
            break
    return closing


def _names_a_total(text: str, above: pa.Array, *, set_apart: bool) -> bool:
    """A word that patients' rows use too is only a level, and so is one inside a full row, unless among numbers."""
    if not re.match(_TOTAL, text) or pc.any(pc.equal(above, text)).as_py():
        return False
    return set_apart or text.lower().startswith("grand ") or matches(above, r"^\s*-?\d").sum() > len(above) / 2
