"""The one error that users see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Refused input. The message names the file, column or option, the cause and the fix."""


def quoted(names: Iterable[object], most: int = 8) -> str:
    """A short list for a message: 'a', 'b' and 3 more."""
    texts = [f"'{str(name)[:60]}'" for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def nearest(name: str, known: Iterable[str]) -> str:
    """A hint at what a mistyped name was meant to be."""
    by_folded = {other.casefold(): other for other in known}
    close = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f"Did you mean '{by_folded[close[0]]}'?" if close else f"Choose from {quoted(by_folded.values(), 12)}."
