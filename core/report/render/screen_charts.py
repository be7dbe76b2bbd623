"""Draws a chart with plotly, for the screen."""

import html
from typing import Any

from ..document import Axis, Chart, Figure, Series
from .labels import wrapped
from .style import GREY, INK, RULE, Pen, pens

PLOTLY_CONFIG = {"displaylogo": False, "showSendToCloud": False, "modeBarButtonsToRemove": ["select2d", "lasso2d"]}
_BLUE_TO_RED = [[0, "#2166ac"], [0.5, "#f7f7f7"], [1, "#b2182b"]]
_PANEL_GAP = 0.05
_MARKERS = ("circle", "square", "triangle-up", "diamond", "triangle-down")


def _text(text: str, width: int = 60) -> str:
    """Plotly reads a little HTML in labels, links included."""
    return "<br>".join(html.escape(line, quote=False) for line in wrapped(text, width))


def plotly_figures(figure: Figure) -> list[dict[str, Any]]:
    """One for each chart; or one for all, where they can stand beside a single column of names."""
    charts = figure.charts
    plain = not any(chart.heat or any(series.label for series in chart.series) for chart in charts)
    return [_beside_names(charts)] if charts[1:] and plain and figure.shares_rows() else [*map(plotly_figure, charts)]


def _beside_names(charts: list[Chart]) -> dict[str, Any]:
    panels, step = [plotly_figure(chart) for chart in charts], (1 + _PANEL_GAP) / len(charts)
    layout = panels[0]["layout"] | {"title": {"text": ""}, "shapes": [], "annotations": []}
    # The titles stand under plotly's toolbar, which would cover the last of them.
    layout["margin"] = layout["margin"] | {"t": 60}
    traces = []
    for place, panel in enumerate(panels):
        own, suffix, left = panel["layout"], str(place + 1) if place else "", place * step
        extent = {"domain": [left, min(left + step - _PANEL_GAP, 1)], "showline": True, "linecolor": GREY}
        layout[f"xaxis{suffix}"] = own["xaxis"] | extent | {"anchor": "y"}
        traces += [trace | {"xaxis": f"x{suffix}"} for trace in panel["data"]]
        layout["shapes"] += [{"xref": f"x{suffix}"} | shape | {"layer": "above"} for shape in own["shapes"]]
        corner = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom", "showarrow": False}
        layout["annotations"].append(own["title"] | corner | {"x": left, "y": 1})
    return {"data": traces, "layout": layout}


def plotly_figure(chart: Chart) -> dict[str, Any]:
    traces = [trace for series, pen in pens(chart) for trace in _traces(series, pen, bool(chart.y.names))]
    traces += [_heat(chart)] if chart.heat else []
    guide = {"type": "line", "line": {"color": GREY, "width": 1}, "layer": "between"}
    shapes = [{**guide, "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1} for x in chart.x.rules]
    shapes += [{**guide, "y0": y, "y1": y, "xref": "paper", "x0": 0, "x1": 1} for y in chart.y.rules]
    layout = {
        "title": {"text": _text(chart.title), "x": 0, "font": {"size": 16, "weight": 600}},
        "height": _height(chart),
        "margin": {"l": 10, "r": 10, "t": 45, "b": 10},
        "font": {"color": INK, "family": "Source Sans, sans-serif", "size": 13},
        "plot_bgcolor": "white",
        "barmode": "overlay",
        "bargap": 0,
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": _axis(chart.x, downwards=False),
        "yaxis": _axis(chart.y, downwards=True),
        "shapes": shapes,
    }
    return {"data": traces, "layout": layout}


def _height(chart: Chart) -> int:
    """In pixels. Plotly takes a legend's room out of the plot, and long entries get a line each."""
    labels = [_text(series.label) for series in chart.series if series.label]
    legend = sum(20 + 17 * label.count("<br>") for label in labels) if sum(map(len, labels)) > 60 else 0
    return legend + (150 + 32 * len(chart.y.names) if chart.y.names else 400)


def _heat(chart: Chart) -> dict[str, Any]:
    """With its numbers where they fit, so that it can be read without colour."""
    limit = chart.heat_limit
    scale = {"colorscale": _BLUE_TO_RED, "zmin": -limit, "zmax": limit} if limit else {"colorscale": "Cividis"}
    number = "%{z:.2f}" if limit else "%{z:.3g}"
    printed = {"texttemplate": number} if len(chart.heat[0]) <= 12 else {}
    return {"type": "heatmap", "z": chart.heat, "hovertemplate": f"{number}<extra></extra>", **scale, **printed}


def _axis(axis: Axis, *, downwards: bool) -> dict[str, Any]:
    drawn: dict[str, Any] = {
        "title": {"text": _text(axis.label)},
        "gridcolor": RULE,
        "zeroline": False,
        "automargin": True,
        "ticklabelstandoff": 5,
    }
    if axis.names:
        ends = [-0.5, len(axis.names) - 0.5]
        ticks = {"tickvals": list(range(len(axis.names))), "ticktext": [_text(name, 34) for name in axis.names]}
        return drawn | ticks | {"range": ends[::-1] if downwards else ends, "showgrid": False}
    if axis.log:
        return drawn | {"type": "log", "minorloglabels": "complete"}
    return drawn | {"range": axis.range} | ({"tickformat": ".3~%"} if axis.percent else {"hoverformat": ".4~g"})


def _traces(series: Series, pen: Pen, along_x: bool) -> list[dict[str, Any]]:
    trace: dict[str, Any] = {
        "x": series.x,
        "y": series.y,
        "name": _text(series.label or ""),
        "showlegend": bool(series.label),
    }
    if series.kind == "bars":
        marker = {
            "color": pen.colour,
            "opacity": 1 if along_x else 0.55,
            "line": {"color": pen.colour, "width": 1 if along_x else 0},
            "pattern": {"shape": "/" if pen.marker % 2 else ""},
        }
        # Left to itself, plotly sizes each series' bars by the gaps within that series.
        across = {"orientation": "h", "width": 0.7} if along_x else {}
        return [trace | {"type": "bar", "marker": marker} | across]
    trace["type"] = "scatter"
    if series.kind == "points":
        shaded = (
            {"color": series.shade, "colorscale": "Cividis", "cmin": 0, "cmax": 1, "size": 6} if series.shade else {}
        )
        trace |= {
            "mode": "markers",
            "marker": {"color": pen.colour, "size": 8, "symbol": _MARKERS[pen.marker % len(_MARKERS)], **shaded},
        }
        if series.lower:
            middle = series.x if along_x else series.y
            bars = {"array": _distances(series.upper, middle), "arrayminus": _distances(middle, series.lower)}
            trace["error_x" if along_x else "error_y"] = bars | {"color": pen.colour, "width": 0, "thickness": 1.5}
        return [trace]
    shape = "hv" if series.kind == "step" else "linear"
    dash = ",".join(f"{2 * length}px" for length in pen.dash) or "solid"
    trace |= {
        "mode": "lines",
        "line": {"color": pen.colour, "dash": dash, "shape": shape, "width": 1.5 if series.colour is None else 2.5},
    }
    known = [point for point in zip(series.x, series.lower, series.upper, strict=False) if None not in point]
    if not known:
        return [trace]
    x, lower, upper = (list(part) for part in zip(*known, strict=True))
    edge = {
        "type": "scatter",
        "x": x,
        "mode": "lines",
        "line": {"width": 0, "shape": shape},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    red, green, blue = bytes.fromhex(pen.colour[1:])
    return [
        edge | {"y": lower},
        edge | {"y": upper, "fill": "tonexty", "fillcolor": f"rgba({red},{green},{blue},0.15)"},
        trace,
    ]


def _distances(ends: list[float | None], starts: list[float | None]) -> list[float | None]:
    return [None if end is None or start is None else end - start for end, start in zip(ends, starts, strict=True)]
