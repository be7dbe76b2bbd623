"""The ways in which exports write a missing value."""

from string import ascii_lowercase

_BLANKS = ["na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "(null)", "\\n", "#n/a", "#na", "#null!", "#div/0!"]
_BLANKS += ["#value!", "#ref!", "#num!", "#name?", "."]

MISSING = sorted({"", "NaN", "NaT", *_BLANKS, *map(str.upper, _BLANKS), *map(str.title, _BLANKS)})
"""Missing in every column."""

NOT_KNOWN = ["missing", "unknown", "unk", "nk", "not known", "not done", "not recorded", "not available"]
NOT_KNOWN += ["not measured", "not stated", "don't know", "refused", "k.a.", "不明", "未知", "欠損"]
"""Words for a value that is not known, in lower case."""

NOTHING = ["none", "-", "--", "---", "–", "—"]
"""These may also stand for zero."""

# Stata and SAS write .a to .z and ._ for their further kinds of missing value.
MISSING_NUMBER = [*NOT_KNOWN, *NOTHING, *(f".{letter}" for letter in ascii_lowercase + "_"), "?", "/", "n.a"]
MISSING_NUMBER += ["0000-00-00", "00/00/0000", "00.00.0000"]
"""Missing among numbers or dates. In a column of words, 'none' or '-' is a level like any other. 'ND' is not here:
it may mean 'not detected'."""


def means_not_known(label: str) -> bool:
    """For a code's label, such as 'Unknown' or '9. Not recorded'."""
    text = label.lower().replace("’", "'").lstrip("-0123456789.:= ").strip()
    return text in NOT_KNOWN or text in _BLANKS
