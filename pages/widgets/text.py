"""Streamlit reads most strings as Markdown, in which a column name could load an image or pose as a link."""

import re

# Only where a mark can mean something: a screen reader is given a widget's label with its backslashes.
_MARKS = re.compile(
    r"[\\`*\[\]~$|#]|<(?![\s\d=])|&(?=\w+;|#)|(?<![^\W_])_|_(?![^\W_])"
    r"|^ *[-+=>]|^ *\d+[.)](?!\S)",
    re.MULTILINE,
)
# Streamlit finds addresses, icons and arrows after it has undone the escapes, so these are parted by an unseen mark.
_FOUND_ANYWAY = re.compile(r":(?=[^\s\d]|\d+:)|www(?=\.)|@(?=\S)|[-<](?=-)|-(?=>)", re.IGNORECASE)


def literal(text: object) -> str:
    """The text, escaped so that it shows exactly as it is."""
    parted = _FOUND_ANYWAY.sub("\\g<0>\N{WORD JOINER}", str(text))
    return _MARKS.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", parted).replace("\n", "  \n")
