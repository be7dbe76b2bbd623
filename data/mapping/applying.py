"""Applies a rule to a column, and says what it changed."""

import re
from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd

from ..columns import kind_of, label, level_key, numbers_of, relabelled
from ..errors import InputError
from ..notes import Note
from ..reading.kinds import BEYOND_LIMIT
from .rules import Bands, ColumnRule

_LIMIT_WORDS = {"limit": "to the limit", "half": "to half a lower limit, or to an upper one", "missing": "to missing"}


def apply_rule(name: str, column: pd.Series, rule: ColumnRule) -> tuple[pd.Series, list[Note]]:
    notes: list[Note] = []

    def note(text: str, count: int | None = None) -> None:
        notes.extend([Note("mapping", text, name, count)] if count != 0 else [])

    if rule.missing_codes:
        before, column = column.count(), _without(column, rule.missing_codes)
        note(f"{', '.join(rule.missing_codes)} taken as missing", int(before - column.count()))
    if rule.levels:
        column = relabelled(column, rule.levels)
        note("recoded as " + ", ".join(f"{old} = {new}" for old, new in rule.levels.items()))
    if rule.beyond_limit and (limits := beyond_limit(column)):
        note(f"values such as '<0.5' set {_LIMIT_WORDS[rule.beyond_limit]}", int(column.isin(limits).sum()))
        column = relabelled(column, {text: _stand_in(text, rule.beyond_limit) for text in limits})
    column = as_numbers_if_possible(column)
    if rule.model_copy(update={"beyond_limit": None}).is_numeric:
        values = numbers_for(name, column, "a conversion or valid range")
        if (rule.factor, rule.offset) != (1, 0):
            values = converted(values, rule.factor, rule.offset)
            note(f"multiplied by {rule.factor:.6g}" + (f", plus {rule.offset:.6g}" if rule.offset else ""))
        for bound, beyond, word in ((rule.lowest, np.less, "below"), (rule.highest, np.greater, "above")):
            if bound is not None:
                note(f"values {word} {bound:g} set to missing", int(beyond(values, bound).sum()))
                values = np.where(beyond(values, bound), np.nan, values)
        column = pd.Series(values)
    return column, notes


def converted(values: np.ndarray, factor: float, offset: float = 0.0) -> np.ndarray:
    """Rounded to 14 figures, so that 7% is exactly the threshold 0.07."""
    values = values * factor + offset
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 10.0 ** np.clip(13 - np.floor(np.log10(np.abs(values))), 0, 22)
    return np.where(np.isfinite(scale), np.round(values * scale) / scale, values)


def numbers_for(name: str, column: pd.Series, purpose: str) -> np.ndarray:
    """The column's numbers. Text among them is refused, since it would silently become missing."""
    values = numbers_of(column)
    if count := int((np.isnan(values) & column.notna()).sum()):
        raise InputError(
            f"'{name}' is needed as a number for {purpose}, and {count:,} of its values are not numbers. Correct them, "
            "or say what they mean with --beyond-limit, --missing-code, --decimal or --date-order."
        )
    return values


def as_numbers_if_possible(column: pd.Series) -> pd.Series:
    if kind_of(column) != "category":
        return column
    values = numbers_of(column)
    padded = column.cat.categories.astype(str).str.match(r"0\d|\d{16}").any()
    return column if padded or (np.isnan(values) & column.notna()).any() else pd.Series(values, name=column.name)


def beyond_limit(column: pd.Series) -> list[str]:
    """The column's levels that read like '<0.5'."""
    if kind_of(column) != "category":
        return []
    levels = column.cat.categories.astype(str)
    return levels[levels.str.fullmatch(BEYOND_LIMIT[1:] + r"-?\d*\.?\d+(e[-+]?\d+)?")].tolist()


def _stand_in(text: str, rule: str) -> str | None:
    limit = float(re.sub(BEYOND_LIMIT, "", text))
    return None if rule == "missing" else label(limit / 2 if rule == "half" and text[0] in "<≤" else limit)


def _without(column: pd.Series, codes: tuple[str, ...]) -> pd.Series:
    if kind_of(column) == "category":
        keys = set(map(level_key, codes))
        return column.cat.remove_categories([level for level in column.cat.categories if level_key(level) in keys])
    read = pd.to_numeric if kind_of(column) == "number" else pd.to_datetime
    return column.mask(column.isin(pd.Series(read(pd.Series(codes), errors="coerce")).dropna()))


def banded(name: str, column: pd.Series, bands: Bands) -> pd.Series:
    """Each band includes its lower cut and not its upper one."""
    values, cuts = numbers_for(bands.source, column, f"the bands of '{name}'"), [f"{cut:g}" for cut in bands.cuts]
    inner = [f"{low} to under {high}" for low, high in zip(cuts, cuts[1:], strict=False)]
    places = np.where(np.isnan(values), -1, np.searchsorted(bands.cuts, values, side="right"))
    levels = pd.Index([f"Under {cuts[0]}", *inner, f"{cuts[-1]} and over"])
    return pd.Series(pd.Categorical.from_codes(cast(Sequence[int], places), levels))
