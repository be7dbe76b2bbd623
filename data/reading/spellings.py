"""The ways in which exports write a missing value, a yes and a no."""

_BLANKS = ["na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "(null)", "\\n", "#n/a", "#na", "#null!", "#div/0!"]
_BLANKS += ["#value!", "#ref!", "#num!", "#name?", "."]

MISSING = sorted({"", "NaN", "NaT", *_BLANKS, *map(str.upper, _BLANKS), *map(str.title, _BLANKS)})
"""Missing in every column."""

MISSING_NUMBER = ["-", "--", "---", "–", "—", "?", "/", "n.a", "nd", "n.d.", "n/d", "nk", "none", "missing"]
MISSING_NUMBER += ["unknown", "unk", "not done", "not known", "not recorded", "not available", "not measured"]
MISSING_NUMBER += ["0000-00-00", "00/00/0000", "00.00.0000", "k.a.", "不明", "未知", "欠損"]
"""Missing among numbers or dates, in lower case. In a column of words, 'none' or '-' is a level like any other."""

YES_NO = {"yes": "no", "true": "false", "y": "n", "t": "f", "1": "0"}
