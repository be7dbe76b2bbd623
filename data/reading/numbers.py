"""Reads numbers from text: decimal points and commas, thousands separators, percent signs and exponents."""

# pyarrow.compute makes its functions at import, where the type checker cannot see them.
# pyright: reportAttributeAccessIssue=false

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...validation.arrays import Flags, Floats
from .options import DecimalMark

_EXACT = 1e15
_MOST_PLACES, _VALUES_FOR_PLACES = 6, 100_000
_ACCOUNTANTS_MINUS = r"^\((\d[\d., ]*)\)$|^(\d[\d., ]*)-$"
_IDENTIFIER = r"^(0\d+|\d{16,})$"


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}(({thousands}\d{{3}})+|([ '’]\d{{3}})+))"
    return rf"^[+-]?({whole}({decimal}\d*)?|{decimal}\d+)([eE][+-]?\d+)?$"


_PATTERNS: dict[DecimalMark, str] = {"point": _pattern(r"\.", ","), "comma": _pattern(",", r"\.")}


@dataclass(frozen=True)
class Numbers:
    """`values` is NaN where the text is not a number, or is `ambiguous` like 1,234. 12% is 12."""

    values: Floats
    ambiguous: Flags
    percent: Flags
    mark: DecimalMark | None
    """The decimal mark, if the values themselves show one and not the other."""


def matches(texts: pa.Array, pattern: str) -> Flags:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def are_identifiers(texts: pa.Array) -> bool:
    """Leading zeros and long runs of digits mark an identifier, which a number would damage."""
    return bool(matches(texts, _IDENTIFIER).any())


def parse_numbers(texts: pa.Array, usual: DecimalMark | None = None, *, declared: bool = False) -> Numbers:
    """A value that reads both ways follows the other values here, or else the `usual` mark of its file.

    A `declared` mark is followed whatever the other values show.
    """
    percent = pc.ends_with(texts, "%").to_numpy(zero_copy_only=False)
    bare = pc.replace_substring(pc.utf8_rtrim(texts, "% "), "−", "-")
    if 0 < matches(bare, _ACCOUNTANTS_MINUS).sum() < len(bare):
        bare = pc.replace_substring_regex(bare, _ACCOUNTANTS_MINUS, r"-\1\2")
    point, comma = (_read(bare, mark) for mark in _PATTERNS)
    # A workbook's own numbers come with an exponent, and say nothing of how its text was typed.
    typed = ~pc.ends_with(bare, "e0").to_numpy(zero_copy_only=False)
    shown: list[DecimalMark] = []
    for mark, own, other in zip(_PATTERNS, (point, comma), (comma, point), strict=True):
        if (typed & ~np.isnan(own) & np.isnan(other)).any():
            shown.append(mark)
    mark = shown[0] if len(shown) == 1 else None
    chosen = usual if declared or not shown else mark
    values = np.where(np.isnan(point), comma, point)
    both = ~np.isnan(point) & ~np.isnan(comma) & (point != comma)
    values[both] = np.nan if chosen is None else (point if chosen == "point" else comma)[both]
    return Numbers(values, both & (chosen is None), percent & ~np.isnan(values), mark)


def _read(texts: pa.Array, mark: DecimalMark) -> Floats:
    fits = matches(texts, _PATTERNS[mark])
    plain = texts.filter(fits)
    for separator in (" ", "'", "’", "," if mark == "point" else "."):
        plain = pc.replace_substring(plain, separator, "")
    values = np.full(len(texts), np.nan)
    values[fits] = pc.replace_substring(plain, ",", ".").cast(pa.float64()).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def as_typed_decimals(values: Floats) -> Floats:
    """For numbers that were stored in single precision, where 1.2 is 1.2000000477 and so lies above a cut-off of 1.2.
    Each takes the decimal that gives the same single, if the column has few enough places."""
    sample = values[:: len(values) // _VALUES_FOR_PLACES + 1]
    fractions = sample[sample > np.floor(sample)]
    for places in range(1, _MOST_PLACES + 1) if len(fractions) else ():
        if (fractions.round(places).astype(np.float32) == fractions).all():
            rounded = values.round(places)
            return np.where(rounded.astype(np.float32) == values, rounded, values)
    return values


def plain_numbers(texts: pa.Array, mark: DecimalMark | None) -> pa.Array | None:
    """The quick way for a block of ordinary numbers. None if any value needs a closer look."""
    if texts.null_count == len(texts):
        return pa.nulls(len(texts), pa.float64())
    offsets = np.frombuffer(texts.buffers()[1], np.int32)[texts.offset : texts.offset + len(texts) + 1]
    characters = np.frombuffer(texts.buffers()[2], np.uint8)
    used = characters[offsets[0] : offsets[-1]]
    # A cast that fails is many times slower than one that succeeds, so words are turned away first.
    if used.max(initial=0) > ord("e") or (used[:1] > ord("9")).any():
        return None
    one_each = len(used) == len(texts) and not texts.null_count and (np.diff(offsets) == 1).all()
    if one_each and used.min() >= ord("0") and used.max() <= ord("9"):
        return pa.array(used - 48.0)
    if mark != "point" and (used == ord(".")).any():
        return None
    starts = offsets[:-1][np.diff(offsets) > 1]
    if (characters[starts[characters[starts] == ord("0")] + 1] >= ord("0")).any():
        return None
    try:
        numbers = (pc.replace_substring(texts, ",", ".") if mark == "comma" else texts).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    exact = np.abs(numbers.to_numpy(zero_copy_only=False)) < _EXACT
    return numbers if np.count_nonzero(exact) == len(numbers) - numbers.null_count else None
