"""Draws a figure with matplotlib, for documents."""

import io
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from ..document import Axis, Chart, Figure, Series
from .style import GREY, INK, RULE, Pen, pens, shares_rows, wrapped

PAGE_WIDTH_INCHES = 6.85
_MARKERS = "os^Dv"
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "cohortlens",
    "text.parse_math": False,
    "font.family": "DejaVu Sans",
    "font.size": 7,
    "axes.titlesize": 7.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.fontsize": 6.5,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
}
# matplotlib's settings are global to the process.
_ONE_AT_A_TIME = threading.Lock()


def draw_figure(figure: Figure) -> str:
    """As SVG."""
    charts = figure.charts
    rows = max(len(chart.y.names) for chart in charts)
    tall = any(len(name) > 34 for chart in charts for name in chart.y.names)
    height = (
        0.85 + (0.25 if tall else 0.19) * rows + 0.6 * bool(charts[0].heat) if rows else 2.25 if figure.compact else 2.8
    )
    width = PAGE_WIDTH_INCHES * figure.width_share()
    with _ONE_AT_A_TIME, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        # Text stays text in the SVG, and the typesetter finds a font for what DejaVu lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Canvas(figsize=(width, height), layout="constrained")
        panels = canvas.subplots(1, len(charts), squeeze=False, sharey=shares_rows(charts))[0]
        for chart, axes in zip(charts, panels, strict=True):
            _draw_chart(chart, axes, 80 // len(charts))
        output = io.StringIO()
        canvas.savefig(output, format="svg", metadata={"Date": None, "Creator": None})
    return output.getvalue()


def _draw_chart(chart: Chart, axes: Axes, title_width: int) -> None:
    axes.set_title("\n".join(wrapped(chart.title, title_width)))
    drawn = [(_draw_series(series, pen, axes, bool(chart.y.names)), series.label) for series, pen in pens(chart)]
    if chart.heat:
        _draw_heat(chart, axes)
    else:
        axes.grid(axis="x" if chart.y.names else "y")
    for rule in chart.x.rules:
        axes.axvline(rule, color=GREY, linewidth=0.7, zorder=1)
    for rule in chart.y.rules:
        axes.axhline(rule, color=GREY, linewidth=0.7, zorder=1)
    _set_axis(axes, "x", chart.x)
    _set_axis(axes, "y", chart.y)
    if named := [(artist, wrapped(label, 30, 1)[0]) for artist, label in drawn if label]:
        axes.legend(*zip(*named, strict=True), loc="best", handlelength=2.4, labelspacing=0.3)


def _draw_series(series: Series, pen: Pen, axes: Axes, along_x: bool) -> Any:
    x, y, lower, upper = (np.array(values, dtype=float) for values in (series.x, series.y, series.lower, series.upper))
    if series.kind == "bars":
        if along_x:
            return axes.barh(y, x, 0.7, color=pen.colour)
        style: dict[str, Any] = (
            {"fill": False, "hatch": "////"} if pen.marker % 2 else {"color": pen.colour, "alpha": 0.45}
        )
        return axes.bar(x, y, np.diff(x).min() if len(x) > 1 else 0.8, edgecolor=pen.colour, linewidth=0.5, **style)
    if series.kind == "points":
        if len(lower):
            (axes.hlines if along_x else axes.vlines)(
                y if along_x else x, lower, upper, color=pen.colour, linewidth=0.9
            )
        if series.shade:
            return axes.scatter(x, y, c=series.shade, s=8, cmap="cividis", vmin=0, vmax=1, linewidths=0)
        return axes.plot(x, y, _MARKERS[pen.marker % len(_MARKERS)], color=pen.colour, markersize=3.2, zorder=3)[0]
    stepped = series.kind == "step"
    if len(lower):
        axes.fill_between(x, lower, upper, color=pen.colour, alpha=0.15, linewidth=0, step="post" if stepped else None)
    width, drawstyle = (0.9 if series.colour is None else 1.4), ("steps-post" if stepped else "default")
    return axes.plot(
        x, y, color=pen.colour, linewidth=width, linestyle=(0, pen.dash) if pen.dash else "-", drawstyle=drawstyle
    )[0]


def _draw_heat(chart: Chart, axes: Axes) -> None:
    grid = np.array(chart.heat, dtype=float)
    limit = chart.heat_limit
    scale: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit} if limit else {"cmap": "cividis"}
    mesh = axes.pcolormesh(np.arange(grid.shape[1] + 1) - 0.5, np.arange(len(grid) + 1) - 0.5, grid, **scale)
    if solids := axes.figure.colorbar(mesh, ax=axes).solids:
        solids.set_rasterized(False)
    places = 3 if not limit and np.ptp(mesh.get_clim()) < 0.1 else 2
    light = mesh.to_rgba(grid)[..., :3] @ [0.3, 0.6, 0.1] > 0.5
    for row, column in np.argwhere(np.isfinite(grid)) if grid.shape[1] <= 14 else ():
        text, colour = f"{grid[row, column]:.{places}f}".replace("-", "−"), INK if light[row, column] else "white"
        axes.text(column, row, text, ha="center", va="center", size=6, color=colour)


def _set_axis(axes: Axes, which: str, axis: Axis) -> None:
    ruler = axes.xaxis if which == "x" else axes.yaxis
    axes.set(**{f"{which}label": "\n".join(wrapped(axis.label, 60))})
    if axis.names:
        slanted: dict[str, Any] = (
            {"rotation": 35, "ha": "right"} if which == "x" and len("".join(axis.names)) > 36 else {}
        )
        ruler.set_ticks(range(len(axis.names)), ["\n".join(wrapped(name, 34)) for name in axis.names], **slanted)
        ends = (-0.5, len(axis.names) - 0.5)
        axes.set(**{f"{which}lim": ends if which == "x" else ends[::-1]})
        ruler.set_tick_params(length=0)
        return
    if axis.log:
        axes.set(**{f"{which}scale": "log"})
        low, high = sorted(ruler.get_view_interval())
        ruler.set_major_locator(
            MaxNLocator(5) if high < 4 * low else LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,))
        )
        ruler.set_minor_formatter(NullFormatter())
    else:
        ruler.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    if axis.range:
        axes.set(**{f"{which}lim": axis.range})
    scale, suffix = (100, "%") if axis.percent else (1, "")
    ruler.set_major_formatter(
        FuncFormatter(lambda value, _: f"{round(value * scale, 9) + 0:,.8g}{suffix}".replace("-", "−"))
    )
