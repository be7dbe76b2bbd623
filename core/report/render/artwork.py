"""Every figure of a document, drawn once for all the formats that print it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..document import Document, Figure
from .print_charts import draw_figure
from .typesetter import typeset

PRINT_RESOLUTION = 300


@dataclass
class Artwork:
    """Both lists follow the order of `document.figures()`."""

    svgs: list[str]

    @classmethod
    def of(cls, document: Document) -> "Artwork":
        return cls([draw_figure(figure) for _, figure in document.figures()])

    @cached_property
    def pngs(self) -> list[bytes]:
        """Rasterised by the typesetter, which unlike matplotlib finds fonts for Chinese and Japanese labels."""
        pages = typeset(Path(__file__).with_name("figures.typ"), self.svgs, format="png", ppi=PRINT_RESOLUTION)
        return (pages if isinstance(pages, list) else [pages])[: len(self.svgs)]


def alternative_text(figure: Figure) -> str:
    return "; ".join(chart.title for chart in figure.charts)
