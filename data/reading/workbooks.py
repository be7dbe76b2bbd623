"""Excel workbooks."""

import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...validation.arrays import Flags
from ..columns import match_names, name_key
from ..errors import InputError, quoted
from ..notes import Note
from .assembly import TextTable
from .kinds import cell_text
from .layout import CELLS_IN_BLOCK, SAMPLE_ROWS, Block, find_layout, text_block
from .limits import require_modest_workbook, require_size
from .options import Reading

_MOST_SHEETS = 100


class SheetNeeded(InputError):
    """More than one sheet could be the cohort."""

    def __init__(self, message: str, sheets: list[str]) -> None:
        super().__init__(message)
        self.sheets = sheets


def workbook_table(path: Path, name: str, reading: Reading) -> TextTable:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if "xl/workbook.xml" not in archive.namelist():
                    raise InputError(f"'{name}' is not an .xlsx workbook. Unpack it, or save it as .xlsx or CSV.")
            require_modest_workbook(path, name)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheet = book.get_sheet_by_name(_sheet_name(book, name, reading.sheet), load_merged_cells=True)
            several = len(book.sheet_names) > 1
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InputError(
            f"'{name}' is damaged or protected by a password. Open it in Excel, and save a copy without one."
        ) from None
    require_size(name, sheet.height, sheet.width)
    layout = find_layout(name, list(islice(_rows(sheet), SAMPLE_ROWS)), reading.header_row)
    if several:
        layout.notes.insert(0, Note("file", f"The sheet '{sheet.name}' was read"))
    if (merged := _merged_with_above(sheet, layout.body)).any():
        layout.notes.append(Note("rows", "Cells merged over several rows were read as the value of each"))

    def blocks() -> Iterator[Block]:
        rows, width = _filled_down(islice(_rows(sheet), layout.body, None), merged), len(layout.names)
        while block := list(islice(rows, max(CELLS_IN_BLOCK // width, 1))):
            yield text_block(block, width)

    return TextTable(name, layout, blocks, None)


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    return (list(map(cell_text, row)) for row in (sheet.iter_rows() if sheet.height else ()))


def _merged_with_above(sheet: CalamineSheet, body: int) -> Flags:
    """Rows under the header by columns. The library's rows start at the sheet's top, but at its first used column."""
    left, last = (sheet.start or (0, 0))[1], (sheet.end or (0, 0))[0]
    merged = np.zeros((max(last + 1 - body, 0), sheet.width), bool)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        if top >= body and left <= column < left + sheet.width:
            merged[top + 1 - body : bottom + 1 - body, column - left] = True
    return merged


def _filled_down(rows: Iterator[list[str]], merged: Flags) -> Iterator[list[str]]:
    above: list[str] = []
    for row, flags in zip(rows, merged, strict=True):
        for place in np.flatnonzero(flags):
            row[place] = above[place]
        yield (above := row)


def _sheet_name(book: CalamineWorkbook, name: str, wanted: str | None) -> str:
    """The sheet asked for, or the one table that dwarfs the rest and shares no header with them."""
    names = book.sheet_names
    if wanted is not None:
        numbered = {str(number): sheet for number, sheet in enumerate(names, 1)}
        if found := match_names([wanted], names).get(wanted) or numbered.get(wanted):
            return found
        raise SheetNeeded(f"'{name}' has no sheet '{wanted}'. Choose from {quoted(names, 20)}.", names)
    usable = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    shown = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == usable] or names
    if len(shown) == 1:
        return shown[0]
    if len(shown) <= _MOST_SHEETS:
        *others, (cells, heads, largest) = sorted(
            _glance(book.get_sheet_by_name(sheet, load_merged_cells=False)) for sheet in shown
        )
        if not any(5 * size > cells or _share_a_row(heads, rows) for size, rows, _ in others):
            return largest
    raise SheetNeeded(f"'{name}' has the sheets {quoted(shown, 20)}. Say which holds the cohort with --sheet.", shown)


def _glance(sheet: CalamineSheet) -> tuple[int, list[set[str]], str]:
    rows = [{name_key(cell) for cell in row if cell} for row in islice(_rows(sheet), 8)]
    return sheet.height * sheet.width, rows, sheet.name


def _share_a_row(rows: list[set[str]], others: list[set[str]]) -> bool:
    return any(len(row & other) > max(len(row) / 2, 1) for row in rows for other in others)
