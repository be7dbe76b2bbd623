"""A drawn figure as an image, and in words."""

from pathlib import Path

from ..document import Figure
from .typesetter import typeset

PRINT_RESOLUTION = 300


def rasterised(svg: str) -> bytes:
    """As PNG, by the typesetter, which unlike matplotlib finds fonts for Chinese and Japanese labels."""
    pages = typeset(Path(__file__).with_name("figure.typ"), svg, format="png", ppi=PRINT_RESOLUTION)
    return pages[0] if isinstance(pages, list) else pages


def alternative_text(figure: Figure) -> str:
    return "; ".join(chart.title for chart in figure.charts)
