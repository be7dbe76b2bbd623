"""The one error that users see."""

import difflib
import re
from collections.abc import Callable, Iterable

_CLAUSE_STARTS = re.compile(r"(?=, or (?!--)|, as in |; |\n)|(?<=[.?])(?= [A-Z'])")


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


def without_clauses(message: str, unwanted: Callable[[str], object]) -> str:
    """The message without advice that its reader cannot follow, such as an option of the command line."""
    kept = ""
    for clause in _CLAUSE_STARTS.split(message):
        if not unwanted(clause):
            kept += clause
        elif clause.endswith(".") and kept and kept[-1] not in ".?":
            kept += "."
    return kept.lstrip(" ,;")
