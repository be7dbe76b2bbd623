"""Tells rows of subtotals, like 'Ward A Total', from patients who had a total hip or a subtotal gastrectomy."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa

from ...validation.arrays import Flags
from .layout import VALUE, Block
from .numbers import matches

_TOTAL = "(?:sub-?)?totals?|zwischensumme|ergebnis|totaal|小计|小計|汇总|集計"
_AFTER_GROUP = rf"(?i)^\s*(.+?)\s+(?:{_TOTAL}|average|count|max|min|product|stddevp?|varp?)\s*:?\s*$"
_BEFORE_GROUP = rf"(?i)^\s*(?:{_TOTAL})(?:\s*:?\s*$|[\s:]+(?:for |of )?(.+?)\s*:?\s*$)"
_MOST_STACKED = 11
"""Excel has that many functions, and writes a row for each one asked for."""


def subtotal_rows(block: Block) -> Flags:
    """A label marks subtotals only if every row that has it looks like one. Subtotals come in series, so a single
    row needs better evidence."""
    flags = np.zeros(len(block[0]), bool)
    for place, column in enumerate(block):
        found = [row for rows in _labelled(column) if all(_sums_up(block, row, place) for row in rows) for row in rows]
        if np.count_nonzero(found) > 1 or (found and _is_plain_alone(block, max(found), place)):
            flags[found] = True
    return flags


def _labelled(column: pa.Array) -> list[list[int]]:
    """The rows of each label that is worded like a subtotal."""
    text = column.buffers()[2]
    # Searching columns of numbers would slow a wide file, and their bytes show at once that they hold no letter.
    if text is None or np.frombuffer(text, np.uint8).max(initial=0) < ord("A"):
        return []
    rows, by_label = np.flatnonzero(matches(column, f"{_AFTER_GROUP}|{_BEFORE_GROUP}")), defaultdict(list)
    for row, label in zip(rows.tolist(), column.take(rows).to_pylist(), strict=True):
        by_label[label].append(row)
    return list(by_label.values())


def _cells(block: Block, row: int) -> list[str]:
    return [(column[row].as_py() or "").strip() for column in block]


def _group_above(column: pa.Array, row: int, group: str) -> str:
    """The nearest cell above, passing over blanks and the group's other subtotals."""
    label = column[row].as_py()
    for cell in reversed(column[max(row - 1_000, 0) : row].drop_null()[-_MOST_STACKED:].to_pylist()):
        if cell == label or not (named := re.match(_AFTER_GROUP, cell)) or named[1] != group:
            return cell.strip()
    return ""


def _follows_its_group(column: pa.Array, row: int) -> bool:
    """As Excel writes it. A number or a date may be formatted otherwise in the label than in its cell."""
    if not (named := re.match(_AFTER_GROUP, column[row].as_py())):
        return False
    above = _group_above(column, row, named[1])
    return above.casefold() == named[1].casefold() or all(map(VALUE.fullmatch, (above, named[1])))


def _sums_up(block: Block, row: int, place: int) -> bool:
    """Nothing but numbers stands beside the label, which names the group above or else opens a row with a gap. The
    first row of a block has nothing above to be judged by."""
    others = (column[row].as_py() for other, column in enumerate(block) if other != place)
    if not all(VALUE.fullmatch(number) for cell in others if cell and (number := cell.strip(" $€£¥()"))):
        return False
    if not row or _follows_its_group(block[place], row):
        return True
    above, cells = _cells(block, row - 1), _cells(block, row)
    before, after = (re.match(form, cells[place]) for form in (_BEFORE_GROUP, _AFTER_GROUP))
    named = any(not form[1] or form[1].casefold() in map(str.casefold, above) for form in (before, after) if form)
    among_numbers = above[place].isdigit() and bool(before or named)
    return not any(cells[:place]) and (among_numbers or (named and _has_gap(above, cells)))


def _has_gap(above: list[str], cells: list[str]) -> bool:
    return any(upper and not cell for upper, cell in zip(above, cells, strict=True))


def _is_plain_alone(block: Block, row: int, place: int) -> bool:
    """Words in a column of numbers, or Excel's own form with no id beside it."""
    above, cells = _cells(block, max(row - 1, 0)), _cells(block, row)
    as_excel = _follows_its_group(block[place], row) and _has_gap(above, cells) and not (place and cells[0])
    return as_excel or above[place].isdigit()
