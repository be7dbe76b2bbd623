"""A model's inputs and their values, in words."""

from typing import Any

import pandas as pd

from ...data.variables import Variable
from ...models.model import Model
from ..report.parts.wording import plain


def input_label(model: Model, name: str) -> str:
    text = model.inputs[name].label or name.replace("_", " ")
    return text[:1].upper() + text[1:] if text.islower() else text


def label_with_unit(model: Model, name: str) -> str:
    unit = model.inputs[name].unit
    return input_label(model, name) + (f" ({unit})" if unit else "")


def range_in_words(variable: Variable) -> str:
    low, high = variable.range or (None, None)
    if low is None:
        return "" if high is None else f"up to {high:g}"
    return f"{low:g} or more" if high is None else f"{low:g} to {high:g}"


def value_in_words(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("_", " ")
    return "missing" if pd.isna(value) else plain(float(value))
