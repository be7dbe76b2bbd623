"""The report as data: text, tables and chart specifications. Every string is plain text, never markup."""

import base64
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Series(_Part):
    """`lower` and `upper` draw a band around a line or bars on points; on a chart with rows they run along x.

    `colour` is a place in the palette, which also picks the dash and the marker; None is a grey reference.
    `shade` colours each point from low (0) to high (1).
    """

    kind: Literal["line", "step", "points", "bars"] = "line"
    label: str | None = None
    x: list[float | None]
    y: list[float | None]
    lower: list[float | None] = []
    upper: list[float | None] = []
    colour: int | None = 0
    shade: list[float] = []


class Axis(_Part):
    """`names` makes it a list of categories at 0, 1, 2 and so on (from the top, for y). `rules` are guide lines."""

    label: str = ""
    range: tuple[float, float] | None = None
    percent: bool = False
    log: bool = False
    names: list[str] = []
    rules: list[float] = []


class Chart(_Part):
    """`heat` is a grid of numbers, one row for each name on the y axis. With `heat_limit` its colours run from minus
    that limit to plus it, through white."""

    title: str
    x: Axis
    y: Axis
    series: list[Series] = []
    heat: list[list[float | None]] = []
    heat_limit: float | None = None


class Figure(_Part):
    """One chart, or up to three side by side. Charts that share their rows print the names once."""

    type: Literal["figure"] = "figure"
    charts: list[Chart]
    caption: str = ""
    compact: bool = False

    def width_share(self) -> float:
        """How much of the page's width it takes."""
        return 1.0 if len(self.charts) > 1 or self.charts[0].y.names else 0.66

    def shares_rows(self) -> bool:
        names = self.charts[0].y.names
        return bool(names) and all(chart.y.names == names for chart in self.charts)

    def alternative_text(self) -> str:
        return "; ".join(chart.title for chart in self.charts)


class Paragraph(_Part):
    """An `answer` leads its section; a `method` is small print, folded away on screen."""

    type: Literal["paragraph"] = "paragraph"
    text: str
    style: Literal["body", "answer", "method", "heading"] = "body"


class Bullets(_Part):
    type: Literal["bullets"] = "bullets"
    items: list[str]


class Table(_Part):
    """`widths` are relative. `prose` lists the columns that hold words, besides the first; the rest are centred.
    A row with a single cell is a subheading. A line break in a cell sets what follows in smaller type.
    `links` gives, for each row, the sections that its last cell points to. `verdicts` gives, for each row, the
    opening words of its second cell, which stand out."""

    type: Literal["table"] = "table"
    caption: str = ""
    columns: list[str]
    rows: list[list[str]]
    widths: list[float] = []
    prose: list[int] = []
    note: str = ""
    links: list[list[str]] = []
    verdicts: list[str] = []


class Facts(_Part):
    """Labelled values in a row. `large` ones are headline figures."""

    type: Literal["facts"] = "facts"
    items: list[tuple[str, str]]
    large: bool = False


class FlowDiagram(_Part):
    """Boxes from top to bottom, each with what was excluded after it, ending in a row of outcomes."""

    type: Literal["flow"] = "flow"
    stages: list[tuple[str, list[str]]]
    endings: list[str] = []


Block = Annotated[Figure | Paragraph | Bullets | Table | Facts | FlowDiagram, Field(discriminator="type")]


class Section(_Part):
    """`tripod` lists the TRIPOD+AI items that it answers."""

    id: str
    title: str
    blocks: list[Block]
    tripod: list[str] = []
    appendix: bool = False


class Letterhead(_Part):
    """The hospital's name, and its logo as a PNG in base 64."""

    name: str = ""
    logo: str = ""

    def logo_png(self) -> bytes:
        return base64.b64decode(self.logo)


class Document(_Part):
    """The first section is page one. `summary` is its plain sentences."""

    title: str
    kind: str = "Model validation report"
    date: str
    summary: str
    sections: list[Section]
    letterhead: Letterhead = Letterhead()

    def masthead(self) -> str:
        return " · ".join(filter(None, [self.letterhead.name, self.kind]))

    def footer(self) -> str:
        return f"{self.date} · CohortLens supports review and research; it is not a medical device"

    def figures(self) -> list[tuple[Section, Figure]]:
        return [(section, block) for section in self.sections for block in section.blocks if isinstance(block, Figure)]
