"""Streamlit reads most strings as Markdown, in which a column name could load an image or pose as a link."""

import re


def literal(text: object) -> str:
    """The text, escaped so that it shows exactly as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text)).replace("\n", "  \n")
