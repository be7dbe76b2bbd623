"""Decides from all of a column's values, never a sample, whether it holds numbers, dates or categories."""

# pyright: reportAttributeAccessIssue=false

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...validation.arrays import Flags, Floats, Ints
from ..columns import SEXES, YES_NO, label, level_key
from ..notes import Note, NoteKind
from .dates import parse_dates
from .numbers import Numbers, are_identifiers, as_typed_decimals, matches, parse_numbers
from .options import DateOrder, DecimalMark, Reading
from .spellings import MISSING, MISSING_NUMBER, NOTHING

MOST_MERGED_LEVELS = 2_000
MOST_OTHER_SEXES = 4
AMBIGUOUS_DATES = "its dates could have the day or the month first"
AMBIGUOUS_NUMBERS = "a mark before three digits could stand for decimals or for thousands"
BEYOND_LIMIT = r"^(<=|>=|<|>|≤|≥) ?"
_READ_AS_MISSING = "words or signs for 'not known' were read as missing"


@dataclass(frozen=True)
class Habits:
    """What the rest of the file shows, for values that their own column leaves in doubt."""

    declared: Reading = Reading()
    mark: DecimalMark | None = "point"
    order: DateOrder | None = None


@dataclass(frozen=True)
class Typed:
    values: pa.Array
    notes: list[Note] = field(default_factory=list)
    order: DateOrder | None = None


@dataclass(frozen=True)
class _Column:
    """Distinct texts, the number of rows that have each, and each row's text."""

    name: str
    texts: pa.Array
    counts: Ints
    rows: pa.Array

    def count(self, among: Flags) -> int:
        return int(self.counts[among].sum())

    def among(self, words: list[str]) -> Flags:
        return pc.is_in(pc.utf8_lower(self.texts), pa.array(words, pa.string())).to_numpy(zero_copy_only=False)

    def noted(self, kind: NoteKind, text: str, among: Flags) -> list[Note]:
        return [Note(kind, text, self.name, self.count(among))] if self.count(among) else []


def tidy(texts: pa.Array) -> pa.Array:
    """Without control characters, spare spaces, full-width digits or separately stored accents."""
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        odd = matches(texts, r"[\x{ff01}-\x{ff5e}]")
        texts = pc.if_else(odd, pc.utf8_normalize(texts, "NFKC"), pc.utf8_normalize(texts, "NFC"))
    if matches(texts, r"[^!-~]").any():
        texts = pc.replace_substring_regex(texts, r"\x1b\[[0-9;]*m|[\x00\x{200b}\x{feff}]", "")
        texts = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, r"[\p{Z}\p{Cc}]+", " "))
    # Spreadsheets are told to keep leading zeros by ="007".
    return (
        pc.replace_substring_regex(texts, r'^="(.*)"$', r"\1") if pc.any(pc.starts_with(texts, "=")).as_py() else texts
    )


def type_texts(name: str, texts: pa.Array, habits: Habits) -> Typed:
    """`texts` are strings, or a dictionary of them."""
    coded = texts.dictionary_encode()
    spellings = tidy(coded.dictionary.cast(pa.string()))
    spellings = pc.if_else(pc.is_in(spellings, pa.array(MISSING)), None, spellings).dictionary_encode()
    rows = spellings.indices.take(coded.indices)
    counts = np.bincount(rows.drop_null().to_numpy(), minlength=len(spellings.dictionary))
    column = _Column(name, spellings.dictionary, counts, rows)
    if not counts.any():
        return Typed(pa.nulls(len(rows), pa.float64()))
    blank = column.among(MISSING_NUMBER)
    numeric = matches(column.texts, r"^[-+−<>≤≥=( ]*[.,]?\d")
    if numeric.any() and not are_identifiers(column.texts) and (typed := _as_numbers(column, blank, habits)):
        return typed
    dated = 2 * column.count(numeric | matches(column.texts, r"\d[-,/ ]+\d\d")) > column.count(~blank)
    return (_as_dates(column, blank, habits) if dated else None) or _as_levels(column)


def _as_numbers(column: _Column, blank: Flags, habits: Habits) -> Typed | None:
    declared = habits.declared.decimal
    limited = matches(column.texts, BEYOND_LIMIT)
    bare = pc.replace_substring_regex(column.texts, BEYOND_LIMIT, "") if limited.any() else column.texts
    numbers = parse_numbers(bare, declared or habits.mark, declared=declared is not None)
    read = ~np.isnan(numbers.values) & ~_fractions_among_percentages(numbers)
    if _are_counts_without_zero(numbers.values[read]):
        blank = blank & ~column.among(NOTHING)
    if 2 * column.count((read | numbers.ambiguous) & ~limited) <= column.count(~blank & ~(limited & read)):
        return None
    if numbers.ambiguous.any():
        return Typed(_as_levels(column).values, column.noted("ambiguous", AMBIGUOUS_NUMBERS, numbers.ambiguous))
    notes = column.noted("values", _READ_AS_MISSING, blank)
    notes += column.noted("percent", "percent signs were read past, so that 12% is 12", numbers.percent)
    if (read & ~limited | blank).all():
        return Typed(pa.array(numbers.values, from_pandas=True).take(column.rows), notes)
    if not limited.all() and (~read & ~blank).sum() > max(read.sum(), 1) / 2 and len(read) <= 30:
        return None
    notes += column.noted("not numbers", "values such as '<0.5' lie beyond a limit of measurement", limited & read)
    notes += column.noted("not numbers", "text stands among its numbers", ~read & ~blank)
    signs = pc.replace_substring_regex(column.texts, r"^([<>≤≥]=?)?.*", r"\1")
    plain = pc.binary_join_element_wise(signs, pa.array(numbers.values).cast(pa.string()), "")
    levels = pc.if_else(blank, None, pc.if_else(read, plain, column.texts))
    return Typed(levels.take(column.rows).dictionary_encode(), notes)


def _are_counts_without_zero(values: Floats) -> bool:
    """Beside 1, 2 and 3, 'none' or a dash is as likely to be 0 as to be unknown."""
    return len(values) > 0 and values.min() == 1 and values.max() < 100 and bool((values % 1 == 0).all())


def _fractions_among_percentages(numbers: Numbers) -> Flags:
    """Beside 12%, a bare 0.3 could be 30% or 0.3%."""
    return numbers.percent.any() & ~numbers.percent & (numbers.values > 0) & (numbers.values <= 1)


def _as_dates(column: _Column, blank: Flags, habits: Habits) -> Typed | None:
    declared = habits.declared.date_order
    dates = parse_dates(column.texts, declared or habits.order, declared=declared is not None)
    if dates.doubt:
        return Typed(_as_levels(column).values, [Note("values", dates.doubt, column.name)])
    if not (~np.isnat(dates.values) | dates.ambiguous | blank).all():
        return None
    if dates.ambiguous.any():
        return Typed(_as_levels(column).values, column.noted("ambiguous", AMBIGUOUS_DATES, dates.ambiguous))
    notes = column.noted("values", _READ_AS_MISSING, blank)
    if order := declared if declared and matches(column.texts, r"^\d\d?[-/]\d").any() else dates.order:
        notes.append(Note("values", f"dates were read {order.replace('-', ' ')}", column.name))
    return Typed(pa.array(dates.values).take(column.rows), notes, dates.order)


def _as_levels(column: _Column) -> Typed:
    """Spellings of one level become its most frequent one."""
    texts = pc.replace_substring_regex(column.texts, r"^(-?\d+\.\d+)e0$", r"\1")
    if len(texts) > MOST_MERGED_LEVELS:
        return Typed(texts.take(column.rows).dictionary_encode())
    spelled = texts.to_pylist()
    keys = list(map(level_key, spelled))
    if {"yes", "no"} & set(keys) and set(keys) <= {*YES_NO, *YES_NO.values(), "t", "f"}:
        keys = ["yes" if key in (*YES_NO, "t") else "no" for key in keys]
    elif len({SEXES[key] for key in keys if key in SEXES}) == 2 and len(set(keys) - SEXES.keys()) <= MOST_OTHER_SEXES:
        keys = [SEXES.get(key, key) for key in keys]
    usual = dict(zip(keys, keys, strict=True)) if set(keys) <= {"yes", "no"} or set(keys) <= {"true", "false"} else {}
    commonest: dict[str, str] = {}
    for place in sorted(range(len(keys)), key=lambda place: (-column.counts[place], spelled[place])):
        commonest.setdefault(keys[place], spelled[place])
    merged = np.array([commonest[key] != text for key, text in zip(keys, spelled, strict=True)])
    levels = pa.array([usual.get(key, commonest[key]) for key in keys], pa.string()).dictionary_encode()
    notes = column.noted("values", "other spellings of a level were merged with the commonest", merged)
    return Typed(pa.DictionaryArray.from_arrays(levels.indices.take(column.rows), levels.dictionary), notes)


def type_series(name: str, column: pd.Series, habits: Habits) -> Typed:
    """A column that comes with a type of its own, from a DataFrame, Parquet or a statistics package."""
    kind = column.dtype.kind
    if kind == "M":
        moments = pd.DatetimeIndex(column)
        return Typed(pa.array((moments.tz_convert(None) if moments.tz else moments).as_unit("us")))
    if kind == "f" or (kind in "iu" and not (column.abs() >= 1e15).any()):
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        single = str(column.dtype) in ("float32", "Float32", "float[pyarrow]")
        return Typed(pa.array(as_typed_decimals(numbers) if single else numbers, from_pandas=True))
    codes, values = pd.factorize(column.map(str, na_action="ignore") if _holds_lists(column) else column)
    levels = pa.array(list(map(cell_text, values.tolist())), pa.string())
    return type_texts(name, pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), levels), habits)


def cell_text(value: object) -> str:
    """A typed value as text that reads back exactly. A fraction gets an exponent, so that 1.234 is not in doubt."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and not value.is_integer():
        return text if "e" in (text := repr(float(value))) or not np.isfinite(value) else f"{text}e0"
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(int(value)) if isinstance(value, float) else label(value)


def _holds_lists(column: pd.Series) -> bool:
    return column.dtype == object and isinstance(next(iter(column.dropna()), None), list | dict | np.ndarray)
