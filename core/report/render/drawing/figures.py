"""Draws a figure with matplotlib, for documents."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Ruler
from matplotlib.axis import XAxis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FixedFormatter, FixedLocator, LogLocator, MaxNLocator, NullLocator

from ...document import Axis, Chart, Figure, Series
from ..labels import text_length, wrapped
from ..style import GREY, INK, RULE, Pen, pens
from .layout import FONT_SIZE, PAGE_WIDTH, Legend, panel_edges, tallest, widest

# In points.
_COLOUR_BAR = 48.0
# In characters.
_NAME_LENGTH, _LEGEND_LENGTH = 46, 48
# A title's size over a label's.
_BOLD = 1.22
_MARKERS = "os^Dv"
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "cohortlens",
    "text.parse_math": False,
    "font.family": "DejaVu Sans",
    "font.size": FONT_SIZE,
    "text.hinting": "none",
    "axes.titley": 1.0,
    "axes.titlesize": 7.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.fontsize": 6.5,
    "legend.handlelength": 2.6,
    "legend.labelspacing": 0.3,
    "legend.columnspacing": 1.4,
    "legend.borderaxespad": 0,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
}
# matplotlib's settings are global to the process.
_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def print_style() -> Iterator[None]:
    with _ONE_AT_A_TIME, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        # Text stays text in the SVG, and the typesetter finds a font for what DejaVu lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def draw_figure(figure: Figure) -> str:
    """As SVG."""
    output = io.StringIO()
    with print_style():
        FigureCanvasSVG(lay_out(figure)).print_svg(output, metadata={"Date": None, "Creator": None})
    return output.getvalue()


def lay_out(figure: Figure) -> Canvas:
    charts, width, canvas = figure.charts, PAGE_WIDTH * figure.width_share(), Canvas()
    shared = figure.shares_rows()
    panels = [canvas.add_axes((0, 0, 1, 1)) for _ in charts]
    keys = [_draw_chart(chart, axes) for chart, axes in zip(charts, panels, strict=True)]
    name_length = _NAME_LENGTH if shared else _NAME_LENGTH // len(charts)
    rows = [_rule_axis(axes.yaxis, chart.y, name_length) for chart, axes in zip(charts, panels, strict=True)]
    for place in range(1, len(charts)) if shared else ():
        panels[place].set_yticks([])
        rows[place] = []

    plot_height = 95.0 if figure.compact else 135.0 if len(charts) > 1 else 125.0
    if count := max(len(chart.y.names) for chart in charts):
        plot_height = max(count * (max(map(tallest, rows)) + 4), 40)
    for chart, axes in zip(charts, panels, strict=True):
        if chart.y.names and not chart.heat:
            # A short list beside a long one keeps the same height of row.
            axes.set_ylim(count - 0.5, -0.5)
    upright = [_fitted(chart.y.label, plot_height + 25) for chart in charts]
    margins = [
        (widest(names) + tallest([label]) + 12, _COLOUR_BAR if chart.heat else 12)
        for chart, names, label in zip(charts, rows, upright, strict=True)
    ]
    edges, each = panel_edges(width, margins)
    titles = [_fitted(chart.title, (each + 4) / _BOLD) for chart in charts]
    labels = [_fitted(chart.x.label, each + 10) for chart in charts]
    ticks = max(_rule_x(axes, chart.x, each) for chart, axes in zip(charts, panels, strict=True)) + 9
    if all(list(key) == list(keys[0]) for key in keys):
        keys, legends = keys[:1], [Legend(list(keys[0]), width - edges[0])]
    else:
        legends = [Legend(list(key), each + 24) for key in keys]

    foot = max(legend.height for legend in legends)
    bottom = foot + tallest(labels) + ticks + 2
    height = bottom + plot_height + _BOLD * tallest(titles) + 7
    canvas.set_size_inches(width / 72, height / 72)
    for place, (chart, axes) in enumerate(zip(charts, panels, strict=True)):
        axes.set_position((edges[place] / width, bottom / height, each / width, plot_height / height))
        axes.set(title=titles[place], xlabel=labels[place], ylabel=upright[place])
        axes.xaxis.set_label_coords(0.5, -ticks / plot_height)
        axes.yaxis.set_label_coords(-(widest(rows[place]) + 10) / each, 0.5)
        if chart.heat:
            _draw_heat(chart, axes, axes.inset_axes((1 + 8 / each, 0, 7 / each, 1)), each)
    for key, legend, edge in zip(keys, legends, edges, strict=False):
        if key:
            corner = ((edge - 4) / width, foot / height)
            canvas.legend(key.values(), legend.labels, loc="upper left", bbox_to_anchor=corner, ncols=legend.columns)
    return canvas


def _fitted(text: str, room: float) -> str:
    """On two lines, if it is too wide for one."""
    length = text_length(text)
    return "\n".join(wrapped(text, max(int(length * room / (widest([text]) or 1)), 8)))


def _draw_chart(chart: Chart, axes: Axes) -> dict[str, Any]:
    """Gives the legend's entries."""
    key: dict[str, Any] = {}
    for series, pen in pens(chart):
        artist = _draw_series(series, pen, axes, bool(chart.y.names))
        if series.label:
            label = wrapped(series.label, _LEGEND_LENGTH, 1)[0]
            key[f"{label} ({len(key) + 1})" if label in key else label] = artist
    if not chart.heat:
        axes.grid(axis="x" if chart.y.names else "y")
    for rule in chart.x.rules:
        axes.axvline(rule, color=GREY, linewidth=0.7, zorder=1)
    for rule in chart.y.rules:
        axes.axhline(rule, color=GREY, linewidth=0.7, zorder=1)
    return key


def _draw_series(series: Series, pen: Pen, axes: Axes, along_x: bool) -> Any:
    x, y, lower, upper = (np.array(values, dtype=float) for values in (series.x, series.y, series.lower, series.upper))
    if series.kind == "bars":
        if along_x:
            return axes.barh(y, x, 0.7, color=pen.colour)
        style: dict[str, Any] = (
            {"fill": False, "hatch": "////"} if pen.marker % 2 else {"color": pen.colour, "alpha": 0.45}
        )
        return axes.bar(
            x, y, np.abs(np.diff(x)).min() if len(x) > 1 else 0.8, edgecolor=pen.colour, linewidth=0.5, **style
        )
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


def _draw_heat(chart: Chart, axes: Axes, colour_bar: Axes, width: float) -> None:
    grid = np.array(chart.heat, dtype=float)
    limit = chart.heat_limit
    scale: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit} if limit else {"cmap": "cividis"}
    mesh = axes.pcolormesh(np.arange(grid.shape[1] + 1) - 0.5, np.arange(len(grid) + 1) - 0.5, grid, **scale)
    if solids := axes.figure.colorbar(mesh, cax=colour_bar, ticks=MaxNLocator(3)).solids:
        solids.set_rasterized(False)
    places = 3 if not limit and np.ptp(mesh.get_clim()) < 0.1 else 2
    light = mesh.to_rgba(grid)[..., :3] @ [0.3, 0.6, 0.1] > 0.5
    for row, column in np.argwhere(np.isfinite(grid)) if width / grid.shape[1] >= 21 else ():
        text, colour = f"{grid[row, column]:.{places}f}".replace("-", "−"), INK if light[row, column] else "white"
        axes.text(column, row, text, ha="center", va="center", size=6, color=colour)


def _rule_x(axes: Axes, axis: Axis, width: float) -> float:
    """Gives the height of its labels. Names too wide for their place are turned on end."""
    room = width / max(sum(map(bool, axis.names)), 1) - 2
    longest_word = widest(word for name in axis.names for word in name.split())
    if axis.names and (longest_word > room or widest(axis.names) > 1.7 * room):
        labels = _rule_axis(axes.xaxis, axis, 26, lines=1)
        axes.xaxis.set_tick_params(labelrotation=90)
        return widest(labels)
    return tallest(_rule_axis(axes.xaxis, axis, max(int(room / 3.9), 4), most=5 if width > 130 else 3))


def _rule_axis(ruler: Ruler, axis: Axis, name_length: int, *, lines: int = 2, most: int = 5) -> list[str]:
    """Sets its scale and ticks, and gives their labels."""
    which, axes = ("x" if isinstance(ruler, XAxis) else "y"), ruler.axes
    if axis.names:
        places, labels = range(len(axis.names)), ["\n".join(wrapped(name, name_length, lines)) for name in axis.names]
        ends = (-0.5, len(labels) - 0.5) if which == "x" else (len(labels) - 0.5, -0.5)
        ruler.set_tick_params(length=0)
    else:
        if axis.log:
            axes.set(**{f"{which}scale": "log"})
            ruler.set_minor_locator(NullLocator())
        ends = low, high = axis.range or (axes.get_xlim() if which == "x" else axes.get_ylim())
        locator = MaxNLocator(most, steps=[1, 2, 2.5, 5, 10])
        if axis.log and high >= 4 * low:
            locator = LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,), numticks=9)
        slack = 1e-9 * (high - low)
        places = [place for place in locator.tick_values(low, high) if low - slack <= place <= high + slack]
        scale, suffix = (100, "%") if axis.percent else (1, "")
        labels = [
            f"{place if axis.log else round(place * scale, 9) + 0:,.8g}{suffix}".replace("-", "−") for place in places
        ]
    ruler.set_major_locator(FixedLocator([*places]))
    ruler.set_major_formatter(FixedFormatter(labels))
    axes.set(**{f"{which}lim": ends})
    return labels
