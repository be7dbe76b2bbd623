"""A setting that is a short list of numbers, typed into one box."""

from typing import Any

import streamlit as st

from ...core.study.typed_lists import parse_percentages
from . import draft


def ask_numbers(label: str, key: str, *, percent: bool = True, **box: Any) -> list[float]:
    """Risks are typed as percentages and kept as shares. Scores are kept as they are typed."""
    scale = 100 if percent else 1
    before = ", ".join(f"{scale * number:.10g}" for number in draft.get(key) or [])
    typed = draft.widget(st.text_input, label, f"_{key}:{scale}", before, **box)
    numbers = [round(share * 100 / scale, 10) for share in parse_percentages(typed or "")]
    draft.update(**{key: numbers})
    return numbers
