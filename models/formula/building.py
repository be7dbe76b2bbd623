"""Builds a formula model from coefficients."""

import json
from collections.abc import Mapping
from typing import Any

from ...data.variables import Variable
from .expression import written_name
from .model import FormulaModel, formula_model


def term(name: str, level: str | None = None) -> str:
    """A numeric input as a formula writes it, or the indicator of one level of a category."""
    return written_name(name) if level is None else f"({written_name(name)} == {json.dumps(level, ensure_ascii=False)})"


def weighted_terms(coefficients: Mapping[str, float], intercept: float = 0.0) -> str:
    """The sum of each term times its coefficient, in full precision."""
    addends = [(intercept, "")] if intercept or not coefficients else []
    for text, value in coefficients.items():
        addends.append((value, f" * {text}" if text.isidentifier() else f" * ({text})"))
    written = " ".join(f"{'-' if value < 0 else '+'} {abs(float(value))!r}{factor}" for value, factor in addends)
    return written.removeprefix("+ ")


def formula_from_coefficients(
    name: str,
    link: str,
    inputs: Mapping[str, Variable],
    coefficients: Mapping[str, float],
    *,
    intercept: float = 0.0,
    **keys: Any,
) -> FormulaModel:
    """`coefficients` are by term: any expression, such as `term("sex", "M")` or "log(age)".

    Other keywords are keys of a formula file, such as `time_unit`, `baseline_survival` and `full_baseline`. For a
    baseline that belongs to centred inputs, give minus the mean linear predictor as `intercept`.
    """
    content = {"format": 1, "name": name, "link": link, "inputs": dict(inputs)}
    return formula_model(content | {"linear_predictor": weighted_terms(coefficients, intercept)} | keys)
