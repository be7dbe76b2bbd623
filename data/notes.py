"""What was done to a file on its way in, so that no row is dropped or retyped silently."""

from dataclasses import dataclass
from typing import Literal

NoteKind = Literal["file", "rows", "values", "percent", "not numbers", "ambiguous", "mapping"]


@dataclass(frozen=True)
class Note:
    """`count` is a number of rows. It stays out of the text so that a report can suppress it."""

    kind: NoteKind
    text: str
    column: str | None = None
    count: int | None = None

    def __str__(self) -> str:
        rows = f" ({self.count:,} {'row' if self.count == 1 else 'rows'})" if self.count else ""
        return f"'{self.column}': {self.text}{rows}." if self.column else f"{self.text}{rows}."
