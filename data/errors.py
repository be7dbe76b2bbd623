"""The one error that users see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Refused input. The message names the file, column or option, the cause and the fix."""


def quoted(names: Iterable[object], most: int = 8) -> str:
    """A short list for a message: 'a', 'b' and 3 more."""
    texts = [f"'{str(name)[:60]}'" for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def closest(name: str, known: Iterable[str]) -> str | None:
    """What a mistyped name was probably meant to be."""
    by_folded = {other.casefold(): other for other in known}
    return next((by_folded[close] for close in difflib.get_close_matches(name.casefold(), by_folded, n=1)), None)


def nearest(name: str, known: Iterable[str]) -> str:
    """The same as a hint, or else the choices."""
    choices = list(known)
    return f"Did you mean '{meant}'?" if (meant := closest(name, choices)) else f"Choose from {quoted(choices, 12)}."
