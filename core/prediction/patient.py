"""One patient's risk, tier and survival curve."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ...data.durations import Duration
from ...models.model import Model
from ...validation.arrays import Floats
from ..report.document import Axis, Block, Chart, Facts, Figure, Paragraph, Series
from ..report.parts.wording import listed, number, percent, plain
from .horizons import time_name, usual_times
from .labels import label_with_unit, range_in_words

_CURVE_POINTS = 120
_MOST_FIGURES = 5


def still_needed(model: Model, row: pd.DataFrame) -> list[str]:
    """The labels of the empty inputs that the model cannot do without; all of them if nothing was entered."""
    empty = [name for name in model.inputs if row[name].isna().all()]
    needed = empty if len(empty) == len(model.inputs) else [n for n in empty if model.inputs[n].missing == "exclude"]
    return [label_with_unit(model, name) for name in needed]


def has_result(model: Model, row: pd.DataFrame) -> bool:
    return not np.isnan(model.score(row)[0])


def cautions(model: Model, row: pd.DataFrame) -> Iterator[str]:
    for name, variable in model.inputs.items():
        if variable.outside(row[name]).any():
            yield (
                f"{label_with_unit(model, name)} is {row[name].iloc[0]:g}, outside the model's range of "
                f"{range_in_words(variable)}. Check the value and its unit: the result may be far off."
            )
    if empty := [label_with_unit(model, name) for name in model.inputs if row[name].isna().all()]:
        yield f"The model's own rule stood in for {listed(empty)}."


def tier_time(model: Model) -> Duration | None:
    """The time whose risk a model's tiers are for."""
    own = model.description and model.description.tier_horizon
    return Duration.parse(own, None) if own else model.times[-1] if model.times else None


def named_tiers(cutoffs: Sequence[float]) -> dict[float, str]:
    """Tiers that are called by their limits."""
    starts = sorted(set(cutoffs))
    ends = [*(f"to {percent(end)}" for end in starts[1:]), "or more"]
    return {start: f"{percent(start)} {end}" for start, end in zip(starts, ends, strict=False)}


def tiers_of(model: Model, risks: Floats) -> "pd.Categorical | None":
    """The name of each risk's tier, if the model has tiers. The risks are those at `tier_time`."""
    if not (tiers := model.description and model.description.tiers):
        return None
    starts = sorted(tiers)
    names = np.array([f"Below {percent(starts[0])}", *(tiers[start] for start in starts), None])
    return pd.Categorical(names[np.where(np.isnan(risks), -1, np.searchsorted(starts, risks, side="right"))])


def risk_blocks(model: Model, row: pd.DataFrame, time: Duration | None, cutoffs: dict[float, str]) -> list[Block]:
    """The answer at `time` first, then the other horizons and the curve. `cutoffs` are tiers for that time, which
    take the place of the model's own."""
    if not model.gives_risk:
        text = "This model has no baseline: its score ranks patients, higher meaning more at risk, and is not a risk."
        return [Facts(items=[("Score", plain(model.score(row)[0]))], large=True), Paragraph(text=text)]
    usual = usual_times(model)
    usual = usual if len(usual) <= _MOST_FIGURES else [t for t in usual if t.amount % 1 == 0][-_MOST_FIGURES:]
    times = sorted({*usual, time}, key=lambda one: one.to("days") if one else 0)
    risks = dict(zip(times, model.risk(row, times)[0], strict=True))
    outcome = model.description and model.description.outcome
    within = f" within {time_name(model, time)}" if time else ""
    opening = f"{outcome}: a predicted risk of" if outcome else "The predicted risk is"
    answer = f"{opening} {number(risks[time], 'percent')}{within}."
    figures = [(f"Risk by {time_name(model, t)}" if t else "Risk", number(r, "percent")) for t, r in risks.items()]
    tiered, at = (model.described(tiers=cutoffs), time) if cutoffs else (model, tier_time(model))
    if (tier := tiers_of(tiered, model.risk(row, [at])[:, 0])) is not None:
        figures.append((f"Tier at {time_name(model, at)}" if at else "Tier", str(tier[0])))
    return [Paragraph(text=answer, style="answer"), Facts(items=figures, large=True), *_curve(model, row)]


def _curve(model: Model, row: pd.DataFrame) -> Iterator[Figure]:
    if not model.continuous and len(model.times) < 2:
        return
    end = model.times[-1]
    along = [Duration(float(amount), end.unit) for amount in np.linspace(0, end.amount, _CURVE_POINTS + 1)[1:]]
    times = along if model.continuous else model.times
    free = [1.0, *(1 - model.risk(row, times)[0]).tolist()]
    unit = "years" if not model.lacks_time_unit and end.to("years") > 2 else end.unit
    series = Series(kind="step" if model.continuous else "points", x=[0, *(t.to(unit) for t in times)], y=[*free])
    chart = Chart(
        title="Chance of remaining without the event",
        x=Axis(label="Time, on the model's own scale" if model.lacks_time_unit else f"Time ({unit})"),
        y=Axis(label="Without the event", range=(max(0.0, 1 - 1.5 * (1 - min(free)) - 0.02), 1.005), percent=True),
        series=[series],
    )
    caption = "" if model.continuous else "The model gives a risk at these times only."
    yield Figure(charts=[chart], caption=caption, compact=True)
