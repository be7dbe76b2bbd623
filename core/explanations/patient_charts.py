"""Charts with a mark for each patient. They are for the screen alone."""

import numpy as np
import pandas as pd

from ...models.explanation.explain import Explanation
from ...models.model import Model
from ...validation.arrays import Floats
from ...validation.estimate import Z
from ..prediction.labels import input_label, label_with_unit, value_in_words
from ..report.document import Axis, Block, Chart, Figure, Paragraph, Series
from ..report.parts.wording import number, plain
from .blocks import MOST_LINES, unit_of
from .sample import Explained

MOST_SWARMS, MOST_BARS = 12, 12
_SWARM_BINS, _SWARM_HEIGHT = 80, 0.4


def beeswarm(explained: Explained) -> Chart:
    """A row for each input and a dot for each patient, shaded by the rank of the patient's value."""
    factor, unit = unit_of(explained.explanation.scale)
    places = explained.ranking[:MOST_SWARMS]
    names = [explained.explanation.variables[place] for place in places]
    values = factor * explained.at_horizon[:, places]
    edges = np.linspace(values.min(), values.max(), _SWARM_BINS)
    heights = [row + _spread(np.digitize(column, edges)) for row, column in enumerate(values.T)]
    shades = [_as_numbers(explained.inputs[name]).rank(pct=True).fillna(0.5) for name in names]
    dots = Series(
        kind="points",
        x=[*values.T.ravel().round(4).tolist()],
        y=np.concatenate(heights).round(3).tolist(),
        shade=np.concatenate(shades).round(2).tolist(),
    )
    y = Axis(names=[input_label(explained.model, name) for name in names])
    return Chart(title="Each patient's contributions", x=Axis(label=unit.capitalize(), rules=[0]), y=y, series=[dots])


def _spread(bins: Floats) -> Floats:
    """Stacks the dots of a bin to either side of their row in turn."""
    place = pd.Series(bins).groupby(bins).cumcount().to_numpy()
    offset = np.ceil(place / 2) * (-1.0) ** place
    return _SWARM_HEIGHT * offset / max(np.abs(offset).max(), 5)


def _as_numbers(column: pd.Series) -> pd.Series:
    return column.cat.codes.where(column.notna()) if isinstance(column.dtype, pd.CategoricalDtype) else column


def dependence(explained: Explained, name: str) -> Chart:
    factor, unit = unit_of(explained.explanation.scale)
    levels, known = explained.model.inputs[name].levels, explained.inputs[name].notna().to_numpy()
    x = _as_numbers(explained.inputs[name]).to_numpy(dtype=float)
    x = x + np.random.default_rng(0).uniform(-0.15, 0.15, len(x)) * bool(levels)
    y = factor * explained.at_horizon[:, explained.explanation.variables.index(name)]
    return Chart(
        title=f"Contribution of {input_label(explained.model, name)}",
        x=Axis(label=label_with_unit(explained.model, name), names=list(levels)),
        y=Axis(label=unit.capitalize(), rules=[0]),
        series=[Series(kind="points", x=x[known].tolist(), y=y[known].round(4).tolist())],
    )


def contribution_blocks(
    model: Model, found: Explanation, values: pd.Series, *, row: int = 0, lead: int = -1, compared_with: str
) -> list[Block]:
    """Why one row's prediction differs from the background's. `values` holds its inputs."""
    factor, unit = unit_of(found.scale)
    own, horizon = factor * found.values[row], found.times[lead]
    margins = None if found.standard_errors is None else Z * factor * found.standard_errors[row]
    order = np.argsort(-np.abs(own[:, lead]), kind="stable")[:MOST_BARS]
    labels = [input_label(model, name) for name in found.variables]
    names = [f"{labels[place]}: {value_in_words(values.at[found.variables[place]])}" for place in order]
    sizes = own[order, lead].tolist()
    if len(order) < len(own):
        names, sizes = [*names, "All other inputs"], [*sizes, own[:, lead].sum() - sum(sizes)]
    bars = [
        Series(kind="bars", label=label, x=[sizes[at] for at in rows], y=[*rows], colour=colour)
        for label, colour, sign in (("Raises it", 1, 1), ("Lowers it", 0, -1))
        if (rows := [at for at, size in enumerate(sizes) if sign * size > 0])
    ]
    when, x = f" within {horizon}" if horizon else "", Axis(label=unit.capitalize(), rules=[0])
    charts = [Chart(title=f"Contributions to the {found.scale}{when}", x=x, y=Axis(names=names), series=bars)]
    if horizon and len(found.times) > 1:
        times = [time.to(horizon.unit) if time else None for time in found.times]
        lines = contribution_lines(times, own, margins, labels, order[:MOST_LINES].tolist())
        charts.append(Chart(title="Contributions over time", x=Axis(label=f"Time ({horizon.unit})"), y=x, series=lines))
    style = "number" if found.scale == "score" else "percent"
    text = (
        f"The {found.scale}{when} is {number(found.predictions[row, lead], style)}, against "
        f"{number(found.baseline[lead], style)} for {compared_with}."
    )
    if abs(sizes[0]) > 1e-6:
        effect = "raises" if sizes[0] > 0 else "lowers"
        text += f" {labels[order[0]]} counts most: it {effect} the {found.scale} by {plain(abs(sizes[0]))} {unit}."
    error = "" if margins is None else f" Sampled, to within {plain(float(margins.max()))} {unit}."
    caption = (
        f"The contributions add up to the difference. They describe the model, not what treatment would do.{error}"
    )
    return [Paragraph(text=text, style="answer"), Figure(charts=charts, caption=caption)]


def contribution_lines(
    x: list[float | None], values: Floats, margins: Floats | None, labels: list[str], places: list[int]
) -> list[Series]:
    """A line for each of those rows of `values`, with a band for the sampling error where there is one."""
    return [
        Series(
            label=labels[place],
            x=x,
            y=values[place].tolist(),
            lower=[] if margins is None else (values[place] - margins[place]).tolist(),
            upper=[] if margins is None else (values[place] + margins[place]).tolist(),
            colour=colour,
        )
        for colour, place in enumerate(places)
    ]
