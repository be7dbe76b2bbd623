"""How to read a file, where the file itself leaves doubt. Whatever is not set is worked out from the file."""

import codecs
from typing import Literal

from pydantic import Field, field_validator

from ..specifications import Specification

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


class Reading(Specification):
    sheet: str | None = Field(default=None, description="The workbook's sheet, by name or by number from 1.")
    encoding: str | None = Field(default=None, description="Such as utf-8, utf-16, cp1252, gbk or shift-jis.")
    separator: str | None = Field(default=None, description="comma, semicolon, tab, bar, space or one character.")
    decimal: DecimalMark | None = Field(default=None, description="Whether one and a half is 1.5 or 1,5.")
    date_order: DateOrder | None = Field(default=None, description="Whether 01/02/2024 is in February or January.")
    header_row: int | None = Field(default=None, ge=1, le=200, description="The row that holds the column names.")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if not name:
            return None
        try:
            "".encode(name)  # Refuses codecs such as base64, which are not for text.
            return codecs.lookup(name).name
        except (LookupError, UnicodeError):
            raise ValueError(f"'{name}' is not an encoding; try utf-8, utf-16, cp1252, gbk or shift-jis") from None

    @field_validator("separator")
    @classmethod
    def _one_character(cls, text: str | None) -> str | None:
        if text is None or text in SEPARATORS or (len(text) == 1 and text.isascii() and text not in '"\r\n\0'):
            return text
        raise ValueError(f"give {', '.join(SEPARATORS)} or a single character")

    @field_validator("decimal", mode="before")
    @classmethod
    def _named_mark(cls, mark: object) -> object:
        return "point" if mark == "." else "comma" if mark == "," else mark
