"""Proposes the column, spellings and unit for a model's input. Nothing here is applied until the user confirms it."""

import difflib
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..columns import count_levels, level_key, levels_of, match_names, name_key, numbers_of
from ..roles import words_of
from ..variables import Variable
from .scales import scale_mismatch
from .units import Conversion, quantity_of

MOST_LEVELS = 60
_SAME_THING = ({"sex", "gender"}, {"smoker", "smoking"}, {"diabetes", "diabetic", "dm"}, {"race", "ethnicity"})


def propose_column(name: str, variable: Variable, cohort: Cohort, taken: Collection[str] = ()) -> str | None:
    """The column most like the input in name, label or what it measures."""
    if same := match_names([name], cohort.kinds):
        return same[name]
    quantity, own = quantity_of(name, variable.label), [name, *filter(None, [variable.label])]

    def likeness(column: str) -> float:
        texts = [column, cohort.labels.get(column, column)]
        close = max(_likeness(mine, theirs) for mine in own for theirs in texts)
        return max(close, 0.8 + close / 10) if quantity and quantity_of(*texts) is quantity else close

    scores = {c: likeness(c) for c, kind in cohort.kinds.items() if c not in taken and kind != "date"}
    likely = sorted((column for column in scores if scores[column] >= 0.75), key=scores.__getitem__, reverse=True)
    measured = bool(variable.unit) or (variable.range is not None and variable.limits[1] > 2)
    flags = {column for column in likely if measured and count_levels(cohort.column(column)) == 2 < cohort.rows}
    return next((column for column in likely if column not in flags), None)


def _likeness(name: str, other: str) -> float:
    if len(initials := "".join(word[0] for word in words_of(name))) > 2 and initials in words_of(other):
        return 0.95
    words, others = set(words_of(name)), set(words_of(other))
    matcher = difflib.SequenceMatcher(None, name_key(name), name_key(other))
    spelling = matcher.ratio() if matcher.real_quick_ratio() > 0.5 else 0.0
    related = (words and others and (words <= others or others <= words)) or any(
        words & s and others & s for s in _SAME_THING
    )
    return max(spelling, 0.76 + spelling / 10) if related else spelling


def unknown_levels(column: pd.Series, variable: Variable) -> list[str]:
    return levels_of(column[variable.read(column).isna()])[1]


def propose_levels(found: Iterable[str], levels: tuple[str, ...]) -> dict[str, str]:
    """For each spelling, the one level that it abbreviates, spells out or nearly equals. Numbers must agree, and
    a bare code gets no proposal: nothing says whether 1 or 2 is the man."""
    proposed = {}
    for text in found:
        key = name_key(level_key(text))
        alike = [level for level in levels if _digits(level) == _digits(text) and not key.isdigit()]
        near = [level for level in alike if key.startswith(name_key(level)) or name_key(level).startswith(key)]
        near = near or [
            level for level in alike if _is_typo(key, name_key(level)) or (_digits(text) and level.isdigit())
        ]
        if len(near) == 1 and key:
            proposed[text] = near[0]
    return proposed


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _is_typo(text: str, level: str) -> bool:
    """A prefix such as 'non' or 'ex' changes the meaning, so the first letters must agree."""
    return text[:2] == level[:2] and difflib.SequenceMatcher(None, text, level).ratio() >= 0.85


def propose_conversion(name: str, variable: Variable, column: pd.Series, header: str) -> Conversion | None:
    """From the unit in the column's header, or else from the model's range or development summary."""
    values = numbers_of(column)[:: len(column) // 100_000 + 1]
    values = values[~np.isnan(values)]
    if variable.type == "probability":
        return (
            Conversion(0.01, 0, "percent", "probability")
            if len(values) and np.median(values) > 1 and values.max() <= 100
            else None
        )
    return scale_mismatch(name, variable, values, header) if len(values) else None


def open_questions(cohort: Cohort, inputs: Mapping[str, Variable]) -> list[str]:
    """The inputs that have no column, levels that the model does not know, or values on another scale."""

    def in_doubt(name: str, variable: Variable) -> bool:
        if name not in cohort.kinds:
            return True
        if variable.levels:
            return bool(unknown_levels(cohort.column(name), variable))
        return propose_conversion(name, variable, cohort.column(name), name) is not None

    return [name for name, variable in inputs.items() if in_doubt(name, variable)]
