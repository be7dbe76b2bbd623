"""A setting that is a short list of numbers, typed into one box."""

from typing import Any

import streamlit as st

from ...core.study.typed_lists import parse_percentages
from ...data.errors import InputError
from ..shell.navigation import shown_refusal
from . import draft


def ask_numbers(label: str, key: str, *, percent: bool = True, **box: Any) -> list[float]:
    """Risks are typed as percentages and kept as shares. Scores are kept as they are typed."""
    scale = 100 if percent else 1
    before = ", ".join(f"{scale * number:.10g}" for number in draft.get(key) or [])
    typed = draft.widget(st.text_input, label, f"_{key}:{scale}", before, **box)
    numbers = []
    with shown_refusal():
        numbers = _read(typed or "", percent=percent)
    draft.update(**{key: numbers})
    draft.leave_unfinished(key, f"“{label}” cannot be read." if (typed or "").strip() and not numbers else "")
    if percent and (small := [risk for risk in numbers if risk < 0.01]) and "%" not in typed:
        st.warning(f"Read as {100 * small[0]:g}%, or 1 patient in {1 / small[0]:,.0f}. For 1 in 10, type 10.")
    return numbers


def forget_numbers(key: str) -> None:
    draft.update(**{key: [], f"_{key}:1": "", f"_{key}:100": ""})
    draft.leave_unfinished(key, "")


def _read(typed: str, *, percent: bool) -> list[float]:
    shares = parse_percentages(typed)
    if percent and not all(0 < share < 1 for share in shares):
        raise InputError("A risk is above 0 and below 100. For 1 patient in 10, type 10.")
    return [round(share if percent else 100 * share, 10) for share in shares]
