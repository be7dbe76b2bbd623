"""CSV, TSV and other delimited text."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import chardet
import pyarrow as pa
import pyarrow.csv as arrow_csv

from ..errors import InputError
from ..notes import Note
from .assembly import TextTable
from .layout import CELLS_IN_BLOCK, SAMPLE_ROWS, Block, Layout, find_layout, is_remark, text_block
from .limits import require_size
from .options import SEPARATORS, Reading
from .spellings import MISSING

BLOCK_BYTES = 8 << 20
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS = [*_UNICODE, "cp1252", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949"]
_SAMPLE_BYTES = 2 << 20


def text_table(path: Path, name: str, reading: Reading) -> TextTable:
    with path.open("rb") as file:
        start = file.read(_SAMPLE_BYTES)
    encoding = reading.encoding or _encoding(start, name)
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(start).removeprefix("\ufeff")
    except UnicodeError:
        raise _not_in(name, encoding) from None
    if re.match(r"(?i)\s*<(html|table|\?xml|!doctype)", text):
        raise InputError(f"'{name}' is a web page or XML, whatever its name. Open it in Excel, and save it as .xlsx.")
    lines = list(islice(io.StringIO(text, newline=""), SAMPLE_ROWS))
    lines = lines[:-1] if len(start) == _SAMPLE_BYTES and len(lines) > 1 else lines
    separator = SEPARATORS.get(reading.separator or "", reading.separator) or _separator(lines)
    require_size(name, 0, min((line.count(separator) + 1 for line in lines[-3:]), default=0))
    rows, ends = _rows(lines, separator)
    layout = find_layout(name, rows, reading.header_row)
    layout = _as_wide_as_the_rows(layout, rows[layout.body :])
    if not encoding.startswith("utf"):
        layout.notes.insert(0, Note("file", f"The text was read as {encoding}"))
    file = _File(path, name, encoding, separator, ends[layout.body - 1], layout)
    padded = separator == " " or f'{separator} "' in text
    return TextTable(name, layout, file.padded_blocks if padded else file.blocks, separator)


def _encoding(start: bytes, name: str) -> str:
    found = chardet.detect(start, max_bytes=len(start), include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if found is None:
        raise InputError(f"'{name}' is not a table that can be read. Save it as CSV, Excel (.xlsx) or Parquet.")
    return "utf-8" if found == "ascii" else found


def _rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each ends."""
    reader, rows, ends = csv.reader(lines, delimiter=separator, skipinitialspace=True), [], []
    with suppress(csv.Error):  # Reading the whole file reports it.
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    return rows, ends


def _separator(lines: list[str]) -> str:
    """The one that splits most lines into the same number of cells, and among those the header too."""

    def merit(separator: str) -> tuple[int, bool, int]:
        rows = _rows(lines[:100], separator)[0]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        return count, separator != ",", width

    best = max(",\t;|", key=merit)
    return best if merit(best)[0] or merit(" ")[0] < len(lines[:100]) - 1 else " "


def _as_wide_as_the_rows(layout: Layout, body: list[list[str]]) -> Layout:
    """A separator at the end of the header alone, or of the rows alone, makes no column."""
    body = [row for row in body if any(row)]
    width, named = Counter(map(len, body)).most_common(1)[0][0] if body else 0, len(layout.names)
    if width and not any(layout.names[width:]) and not any(any(row[named:]) for row in body):
        return replace(layout, names=(layout.names + [""] * width)[:width])
    return layout


def _not_in(name: str, encoding: str) -> InputError:
    return InputError(
        f"Not all of '{name}' is text in the encoding {encoding}. Name its encoding with --encoding (such as cp1252, "
        "gbk or shift-jis), or save it as UTF-8."
    )


class _File:
    """The rows under the header. A row of another width is refused, unless it is empty or a closing remark."""

    def __init__(self, path: Path, name: str, encoding: str, separator: str, skip: int, layout: Layout) -> None:
        self.path, self.name, self.encoding, self.separator, self.skip = path, name, encoding, separator, skip
        self.layout, self.width = layout, len(layout.names)

    def blocks(self) -> Iterator[Block]:
        names, odd, rows = list(map(str, range(self.width))), list[tuple[int, list[str]]](), 0

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            cells = next(iter(_rows([row.text], self.separator)[0]), [row.text, row.text])
            odd.append((row.number - self.skip, cells))
            return "skip" if self._is_no_patient(cells) else "error"

        options = (
            arrow_csv.ReadOptions(
                use_threads=False,
                block_size=BLOCK_BYTES,
                skip_rows=self.skip,
                column_names=names,
                encoding="utf-8" if self.encoding == "utf-8-sig" else self.encoding,
            ),
            arrow_csv.ParseOptions(delimiter=self.separator, newlines_in_values=True, invalid_row_handler=set_aside),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=MISSING, strings_can_be_null=True
            ),
        )
        try:
            # Closing the reader leaves the file open, and Windows cannot delete an open file.
            with pa.OSFile(str(self.path)) as file, arrow_csv.open_csv(file, *options) as reader:
                for batch in reader:
                    rows += batch.num_rows
                    yield batch.columns
        except (pa.ArrowInvalid, UnicodeError) as error:
            if odd and not self._is_no_patient(odd[-1][1]):
                raise self._ragged(*odd[-1]) from None
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise _not_in(self.name, self.encoding) from None
            only_a_header = not rows and ("Empty CSV" in str(error) or "Could not skip" in str(error))
            if not only_a_header:
                raise self._unreadable() from None
        self._require_only_closing(odd, rows)

    def padded_blocks(self) -> Iterator[Block]:
        """The slower reader that allows spaces before a quoted cell."""
        odd, rows, block = list[tuple[int, list[str]]](), 0, []
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                lines = (
                    line.strip() + "\n" if self.separator == " " else line for line in islice(file, self.skip, None)
                )
                for cells in filter(None, csv.reader(lines, delimiter=self.separator, skipinitialspace=True)):
                    if len(cells) == self.width:
                        block.append(cells)
                        rows += 1
                    else:
                        odd.append((rows + len(odd) + 1, cells))
                        if not self._is_no_patient(cells):
                            raise self._ragged(*odd[-1])
                    if len(block) * self.width >= CELLS_IN_BLOCK:
                        yield text_block(block, self.width)
                        block = []
        except UnicodeError:
            raise _not_in(self.name, self.encoding) from None
        except csv.Error:
            raise self._unreadable() from None
        yield text_block(block, self.width)
        self._require_only_closing(odd, rows)

    def _is_no_patient(self, cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell.strip()]
        return not filled or (is_remark(filled[0]) and len(filled) <= max(self.width // 3, 1))

    def _require_only_closing(self, odd: list[tuple[int, list[str]]], rows: int) -> None:
        remarks = [(earlier, *row) for earlier, row in enumerate(odd) if "".join(row[1]).strip()]
        for earlier, number, cells in remarks:
            if number - earlier <= rows:
                raise self._ragged(number, cells)
        note = Note("rows", f"Passed over: remarks under the table ({len(remarks):,})")
        if remarks and note not in self.layout.notes:
            self.layout.notes.append(note)

    def _ragged(self, number: int, cells: list[str]) -> InputError:
        return InputError(
            f"Row {number:,} under the header of '{self.name}' has {len(cells):,} cells, and the header has "
            f"{self.width:,}. Look there for a cut-off line, or a stray separator or quotation mark, and correct it."
        )

    def _unreadable(self) -> InputError:
        return InputError(
            f"'{self.name}' could not be read as a table. Look for a quotation mark that is never closed, or save "
            "it again as CSV."
        )
