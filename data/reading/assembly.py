"""Builds a cohort from a stream of blocks, holding only one block or one column in memory."""

# pyright: reportAttributeAccessIssue=false

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from ...validation.arrays import Flags
from ...validation.tasks import map_here
from ..cohort import Cohort, cached, content_digest
from ..columns import ColumnKind
from ..errors import InputError, quoted
from ..notes import Note
from ..spool import Place, Spool, narrowed
from .kinds import AMBIGUOUS_DATES, Habits, Typed, tidy, type_series, type_texts
from .layout import Block, Layout, blank_rows, closing_rows, repeated_headers
from .limits import require_size
from .numbers import matches, parse_numbers, plain_numbers
from .options import DecimalMark, Reading
from .subtotals import subtotal_rows

_ROWS_FOR_HABITS, _COLUMNS_FOR_HABITS = 1_000, 40


@dataclass(frozen=True)
class TextTable:
    """`blocks` starts afresh at each call. `separator` is None for a workbook."""

    name: str
    layout: Layout
    blocks: Callable[[], Iterator[Block]]
    separator: str | None


def cohort_from_text(table: TextTable, reading: Reading) -> Cohort:
    """Blocks of plain numbers are converted as they pass. A column that later proves to be text is read again."""
    names, spool, skipped = _column_names(table.layout.names), Spool(), Counter[str]()
    require_size(table.name, 0, len(names))
    pieces: list[list[Place]] = [[] for _ in names]
    plain, again, rows = set(range(len(names))), set[int](), 0
    mark: DecimalMark | None = None

    def keep(column: tuple[int, pa.Array]) -> None:
        place, texts = column
        numbers = plain_numbers(texts, mark) if place in plain else None
        if numbers is None and place in plain:
            plain.remove(place)
            again.update([place] if rows else [])
        if place not in again:
            pieces[place].append(spool.put(texts if numbers is None else narrowed(numbers)))

    for block in _patient_blocks(table, skipped):
        mark = mark if rows else reading.decimal or _usual_mark(block, table.separator)
        require_size(table.name, rows + len(block[0]), len(names))
        map_here(keep, list(enumerate(block)))
        rows += len(block[0])
    _require_rows(table.name, rows)
    for place in again:
        pieces[place] = []
    for block in _patient_blocks(table, Counter()) if again else ():
        for place in again:
            pieces[place].append(spool.put(block[place]))

    def typed(place: int, habits: Habits) -> Typed:
        texts = pa.chunked_array(map(spool.get, pieces[place])).cast(pa.large_string()).combine_chunks()
        coded = texts.dictionary_encode()
        _require_closed_quotes(table, names[place], coded.dictionary)
        return type_texts(names[place], coded, habits)

    notes = table.layout.notes + [Note("rows", f"Passed over: {what} ({n:,})") for what, n in skipped.items() if n]
    notes += [Note("file", "Numbers were read with a decimal comma")] if mark == "comma" else []
    wanted = [place for place in range(len(names)) if place not in plain]
    notes += _type_all(wanted, typed, Habits(reading, mark), spool, pieces)
    used = [place for place, name in enumerate(table.layout.names) if name or _has_values(spool, pieces[place])]
    return _cohort(table.name, rows, [names[p] for p in used], [pieces[p] for p in used], spool, notes)


def cohort_from_series(
    name: str, headers: list[str], rows: int, series: Callable[[int], pd.Series], reading: Reading
) -> Cohort:
    """For columns that have types of their own, and are fetched one at a time."""
    require_size(name, rows, len(headers))
    _require_rows(name, rows * len(headers))
    names, spool = _column_names(headers), Spool()
    pieces: list[list[Place]] = [[] for _ in names]

    def typed(place: int, habits: Habits) -> Typed:
        return type_series(names[place], series(place), habits)

    notes = _type_all(range(len(names)), typed, Habits(reading), spool, pieces)
    return _cohort(name, rows, names, pieces, spool, notes)


def _type_all(
    places: Iterable[int],
    typed: Callable[[int, Habits], Typed],
    habits: Habits,
    spool: Spool,
    pieces: list[list[Place]],
) -> list[Note]:
    """Dates that could go either way follow the file's other dates, if those agree among themselves."""
    kept: dict[int, tuple[Place, list[Note]]] = {}
    orders = set()
    for place in places:
        found = typed(place, habits)
        kept[place] = spool.put(narrowed(found.values)), found.notes
        orders |= {found.order} - {None}
    for place, (_, notes) in kept.items() if len(orders) == 1 else ():
        if any(note.text == AMBIGUOUS_DATES for note in notes):
            found = typed(place, replace(habits, order=next(iter(orders))))
            kept[place] = spool.put(narrowed(found.values)), found.notes
    for place, (piece, _) in kept.items():
        pieces[place] = [piece]
    return [note for _, notes in kept.values() for note in notes]


def _cohort(
    name: str, rows: int, names: list[str], pieces: list[list[Place]], spool: Spool, notes: list[Note]
) -> Cohort:
    if repeated := [header for header, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"'{name}' has more than one column named {quoted(repeated)}. Rename or remove the extra ones."
        )
    places: Mapping[str, list[Place]] = dict(zip(names, pieces, strict=True))

    def column(header: str) -> pd.Series:
        stored = list(map(spool.get, places[header]))
        if kinds[header] != "number":
            return pa.chunked_array(stored).to_pandas().rename(header, copy=False)
        numbers = np.concatenate([piece.to_numpy(zero_copy_only=False) for piece in stored], dtype=float)
        return pd.Series(numbers, name=header, copy=False)

    kinds: dict[str, ColumnKind] = {header: _kind(spool.get(places[header][0]).type) for header in names}
    load = cached(column, rows)
    return Cohort(name, content_digest(load, names), rows, kinds, load, tuple(notes))


def _kind(stored: pa.DataType) -> ColumnKind:
    return "category" if pa.types.is_dictionary(stored) else "date" if pa.types.is_timestamp(stored) else "number"


def _has_values(spool: Spool, pieces: list[Place]) -> bool:
    return any(values.null_count < len(values) for values in map(spool.get, pieces))


def _column_names(headers: list[str]) -> list[str]:
    return [
        text or f"column {place + 1}" for place, text in enumerate(tidy(pa.array(headers, pa.string())).to_pylist())
    ]


def _require_rows(name: str, rows: int) -> None:
    if not rows:
        raise InputError(f"'{name}' has no patients in it. Export it again, with one row per patient under the header.")


def _patient_blocks(table: TextTable, skipped: Counter[str]) -> Iterator[Block]:
    held: Block | None = None
    for block in table.blocks():
        blank, headers = blank_rows(block), repeated_headers(block, table.layout.names)
        skipped.update({"empty lines": int(blank.sum()), "repeats of the header": int(headers.sum())})
        block = _without(block, blank | headers)
        # A short block joins the one before, so that closing rows are judged together and against the rows above.
        if held is not None and len(block[0]) < 100:
            block = [pa.concat_arrays(pair) for pair in zip(held, block, strict=True)]
        elif held is not None and len(held[0]):
            yield _without_subtotals(held, skipped)
        held = block
    if held is not None:
        skipped["closing totals or remarks"] = closing = closing_rows(held)
        if rows := len(held[0]) - closing:
            yield _without_subtotals([column[:rows] for column in held], skipped)


def _without_subtotals(block: Block, skipped: Counter[str]) -> Block:
    subtotals = subtotal_rows(block)
    skipped["subtotals"] += int(subtotals.sum())
    return _without(block, subtotals)


def _without(block: Block, rows: Flags) -> Block:
    return [column.filter(pa.array(~rows)) for column in block] if rows.any() else block


def _usual_mark(block: Block, separator: str | None) -> DecimalMark | None:
    """The decimal mark of the columns that show one. Failing that, a point where nothing suggests otherwise."""
    marked = (column[:_ROWS_FOR_HABITS] for column in block if matches(column[:_ROWS_FOR_HABITS], r"\d[.,]\d").any())
    cells = [tidy(texts.drop_null()) for texts in islice(marked, _COLUMNS_FOR_HABITS)]
    numeric = (texts for texts in cells if np.mean(matches(texts, r"^-?[\d.,]+ ?%?$")) > 0.9)
    shown: set[DecimalMark | None] = {parse_numbers(texts).mark for texts in numeric}
    shown.discard(None)
    if len(shown) == 1:
        return shown.pop()
    in_doubt = shown or separator == ";" or any(matches(texts, r"^-?\d+[.,]\d+$").any() for texts in cells)
    return None if in_doubt and separator != "," else "point"


def _require_closed_quotes(table: TextTable, column: str, texts: pa.Array) -> None:
    """A quotation mark that is never closed swallows the following rows into one cell."""
    if table.separator is not None:
        mark = f"\\x{ord(table.separator):02x}"
        line = rf"[\r\n]([^\r\n{mark}]*{mark}){{{min(max(len(table.layout.names) - 1, 2), 200)}}}"
        if matches(texts, r"[\r\n]").any() and matches(texts, line).any():
            raise InputError(
                f"A cell in the column '{column}' of '{table.name}' opens a quotation mark (\") that is not closed, "
                "so it runs on into the next rows. Remove or close it."
            )
