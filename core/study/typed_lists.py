"""Reads the short lists that people type into a form."""

import re

from ...data.errors import InputError


def _items(text: str) -> list[str]:
    if re.search(r"\d,\d", text):
        raise InputError(
            f"'{text}' could be one number or a list. Use a point for decimals, and a space after each comma."
        )
    return [item.strip() for item in re.split(r"[,;]", text) if item.strip()]


def parse_horizons(text: str) -> list[str]:
    """'30d, 1y' as the horizons of a study."""
    return _items(text)


def parse_percentages(text: str) -> list[float]:
    """'10, 20%' as 0.1 and 0.2."""
    items = _items(text)
    try:
        return [round(float(item.removesuffix("%")) / 100, 12) for item in items]
    except ValueError:
        raise InputError(f"Write '{text}' as numbers, like 10, 20.") from None
