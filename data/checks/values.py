"""Are the values what they seem: readable, real, in range, and varying?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ..columns import label, numbers_of
from ..errors import quoted
from ..mapping.applying import beyond_limit
from ..mapping.rules import ColumnRule
from ..reading.kinds import AMBIGUOUS_DATES
from .check import Check, Inspection, NotApplicable, Problem, Remedy
from .profiles import heaped_codes, profile

FENCE = 5
_MOST_LISTED = 15
_ONLY_DESCRIBED = "The model does not use the column, but tables that describe it are affected."


def _ambiguous(study: Inspection) -> Iterator[Problem]:
    for note in study.cohort.notes:
        if note.kind == "ambiguous" and study.cohort.kinds.get(note.column or "") == "category":
            option = (
                "--date-order day-first or month-first" if note.text == AMBIGUOUS_DATES else "--decimal point or comma"
            )
            used = note.column in study.measured
            consequence = "A guess could change the values." if used else "The column was kept as text."
            message = f"In '{note.column}', {note.text}."
            yield Problem(message, consequence, f"Say which with {option}.", note.column, note.count, mild=not used)


def _beyond_limit(study: Inspection) -> Iterator[Problem]:
    mixed = [note.column for note in study.cohort.notes if note.kind == "not numbers"]
    categories = {*study.groupings, *(name for name, variable in study.inputs() if variable.levels)}
    for name in study.present([*study.measured, *(name for name in mixed[:_MOST_LISTED] if name not in categories)]):
        if study.cohort.kinds[name] == "category" and (texts := beyond_limit(column := study.cohort.column(name))):
            used = name in study.measured and name not in categories
            words = {"limit": "Use the limit", "half": "Use half of a lower limit", "missing": "Take as missing"}
            if count := int(column.isin(texts).sum()):
                yield Problem(
                    f"'{name}' has values beyond a limit of measurement, such as {quoted(texts[:2])}.",
                    "They are not numbers, and leaving them out would drop the extremes." if used else _ONLY_DESCRIBED,
                    f'Say what stands for them with --beyond-limit "{name}=limit" (or half or missing).',
                    name,
                    count,
                    mild=not used,
                    remedies=tuple(Remedy(text, ColumnRule(beyond_limit=rule)) for rule, text in words.items()),  # pyright: ignore
                )


def _codes(study: Inspection, name: str) -> dict[float, int]:
    if name not in study.measured:
        return study.profiles[name].codes
    values = study.cohort.column(name)
    values = values if study.cohort.kinds[name] == "number" else pd.Series(numbers_of(values))
    # One patient at 999, with others at half of that, is the end of a long tail.
    found = profile(values).codes
    found = {
        code: n for code, n in found.items() if n > 1 or code < 777 or not values.between(code / 2, code - 1).any()
    }
    return found | ({} if name == study.roles.time else heaped_codes(values.to_numpy()))


def _missing_codes(study: Inspection) -> Iterator[Problem]:
    apart = {study.roles.id, study.roles.event, *(name for name, variable in study.inputs() if variable.levels)}
    others = [name for name in study.cohort.kinds if name not in apart and study.profiles[name].codes]
    ranges = {name: variable.limits for name, variable in study.inputs() if variable.range}
    for name in dict.fromkeys([*study.measured, *others[:_MOST_LISTED]]):
        low, high = ranges.get(name, (0, -1))
        if codes := {
            label(float(code)): count for code, count in _codes(study, name).items() if not low <= code <= high
        }:
            used = name in study.measured
            yield Problem(
                f"'{name}' holds {' and '.join(codes)}, which looks like a code for 'not known'.",
                "Taken as a real value, it would distort the results." if used else _ONLY_DESCRIBED,
                f'If so, give --missing-code "{name}={",".join(codes)}".',
                name,
                sum(codes.values()),
                mild=not used,
                remedies=(Remedy("Take as missing", ColumnRule(missing_codes=tuple(codes))),),
            )


def _out_of_range(study: Inspection) -> Iterator[Problem]:
    ranged = [(name, variable) for name, variable in study.inputs() if variable.range]
    if not ranged:
        raise NotApplicable
    for name, variable in ranged:
        low, high = variable.range or (None, None)
        count = study.expect.outside(numbers_of(study.cohort.column(name)), low, high)
        # A range drawn from development percentiles leaves out a few patients of any cohort.
        if count > (0.05 * study.cohort.rows + 2 if variable.summary else 0):
            bounds = ",".join("" if bound is None else f"{bound:g}" for bound in (low, high))
            yield Problem(
                f"'{name}' lies outside the model's range, {variable.limits[0]:g} to {variable.limits[1]:g}.",
                "The model was not made for such values.",
                f'Make those patients ineligible, or set errors to missing with --valid "{name}={bounds}".',
                name,
                count,
                remedies=(Remedy("Set them to missing", ColumnRule(lowest=low, highest=high)),),
            )


def fences(values: Floats) -> tuple[float, float] | None:
    """Five interquartile ranges beyond the quartiles, on the plain and on the logarithmic scale, whichever is wider:
    laboratory values have long tails. Rounded outwards to two figures."""
    first, third = np.quantile(values[:: len(values) // 100_000 + 1], [0.25, 0.75]) if len(values) >= 20 else (0, 0)
    if first == third:
        return None
    low, high = first - FENCE * (third - first), third + FENCE * (third - first)
    if first >= 0:
        floor = max(first, third / 4)
        high = max(high, third * (third / floor) ** FENCE)
    steps = [10.0 ** (np.floor(np.log10(abs(end) or 1)) - 1) for end in (low, high)]
    return float(f"{np.floor(low / steps[0]) * steps[0]:.3g}"), float(f"{np.ceil(high / steps[1]) * steps[1]:.3g}")


def _outliers(study: Inspection) -> Iterator[Problem]:
    names = [name for name, variable in study.inputs() if variable.type == "number" and not variable.range]
    if not names:
        raise NotApplicable
    for name in dict.fromkeys(names):
        values = numbers_of(study.cohort.column(name))
        if (ends := fences(values := values[~np.isnan(values)])) and (values.min() < ends[0] or values.max() > ends[1]):
            count = study.expect.outside(values, *ends)
            if count > sum(_codes(study, name).values()):
                yield Problem(
                    f"'{name}' has outlying values, beyond {ends[0]:g} to {ends[1]:g}.",
                    "If they are errors, they give wrong predictions.",
                    f'Check them. To set them to missing, give --valid "{name}={ends[0]:g},{ends[1]:g}".',
                    name,
                    count,
                    remedies=(Remedy("Set them to missing", ColumnRule(lowest=ends[0], highest=ends[1])),),
                )


def _constant(study: Inspection) -> Iterator[Problem]:
    names = study.present([*(name for name, _ in study.inputs()), *study.groupings])
    for name in [name for name in names if study.profiles[name].constant][:_MOST_LISTED]:
        message = f"'{name}' has the same value for everyone."
        yield Problem(message, "It cannot tell patients apart here.", "Check that it is the right column.", name)


CHECKS = (
    Check("ambiguous_format", "stop", "Numbers and dates can be read in only one way", _ambiguous, final=True),
    Check("beyond_limit", "stop", "No value like '<0.5' is left unsettled", _beyond_limit, final=True),
    Check("missing_code", "stop", "No code like 999 stands among real values", _missing_codes),
    Check("out_of_range", "warning", "Inputs lie within the model's ranges", _out_of_range),
    Check("outliers", "warning", "No input has outlying values", _outliers),
    Check("constant_column", "warning", "The columns in use vary", _constant),
)
