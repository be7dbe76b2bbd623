"""One look for screen and print: the Okabe-Ito colours, each with its own dash and marker so that grey will do."""

from dataclasses import dataclass

from ..document import Chart, Series

INK, SMALL_PRINT, GREY, RULE = "#1c2733", "#566270", "#6b7785", "#dde3e9"
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES: tuple[tuple[int, ...], ...] = ((), (4, 2), (1, 1), (5, 1, 1, 1), (8, 2), (3, 1, 1, 1, 1, 1), (2, 2, 6, 2))
REFERENCE_DASHES: tuple[tuple[int, ...], ...] = ((2, 3), ())


@dataclass(frozen=True)
class Pen:
    colour: str
    dash: tuple[int, ...]
    marker: int


def pens(chart: Chart) -> list[tuple[Series, Pen]]:
    """Each series with how it is drawn. Grey references differ from each other by their dashes."""
    drawn, references = [], 0
    for series in chart.series:
        if series.colour is None:
            drawn.append((series, Pen(GREY, REFERENCE_DASHES[references % 2], 0)))
            references += 1
        else:
            drawn.append(
                (series, Pen(PALETTE[series.colour % len(PALETTE)], DASHES[series.colour % len(DASHES)], series.colour))
            )
    return drawn
