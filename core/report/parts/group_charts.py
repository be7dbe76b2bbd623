"""The forest plot of the subgroups, and their calibration and decision curves."""

from collections.abc import Iterator, Sequence

from ....validation.estimate import Estimate
from ...analyses.groups.subgroups import Grouping
from ...metrics import METRICS
from ...results import Results
from ..document import Axis, Chart, Figure, Series
from .charts import against_ideal, interval_series, series_of
from .wording import at_horizon

MOST_CURVES = 5
# A forest plot cannot break across pages, so each part stays under a third of one.
MOST_SHORT_ROWS, MOST_LONG_ROWS, LONG_NAME = 16, 10, 46
_IDEALS = {"auc": [], "oe_ratio": [1.0], "calibration_slope": [1.0], "net_benefit_gain": [0.0]}


def group_value(results: Results, metric: str, horizon: float | None, group: str) -> Estimate | None:
    """The model under review in one group, at the leading threshold where the measure has one."""
    where = (metric, results.models[0].name, horizon, group)
    return results.get(*where) or results.get(*where, results.thresholds[0])


def forest(names: Sequence[str], columns: dict[str, list[Series]], caption: str) -> Iterator[Figure]:
    """One chart for each measure that has a point. A long list is split evenly, every part on the same scale."""
    ranges = {metric: ends for metric, series in columns.items() if (ends := _range(metric, series))}
    most = MOST_LONG_ROWS if any(len(name) > LONG_NAME for name in names) else MOST_SHORT_ROWS
    parts = -(-len(names) // most) if ranges else 0
    limits = [(x, ends) for m, ends in ranges.items() for line in columns[m] for x in (*line.lower, *line.upper)]
    if any(x is not None and not low <= x <= high for x, (low, high) in limits):
        caption += " A line that reaches the edge runs beyond it."
    for part in range(parts):
        rows = slice(part * len(names) // parts, (part + 1) * len(names) // parts)
        charts = [
            Chart(
                title=METRICS[metric].label,
                x=Axis(rules=_IDEALS[metric], range=ends),
                y=Axis(names=[*names[rows]]),
                series=[_some_rows(series, rows) for series in columns[metric]],
            )
            for metric, ends in ranges.items()
        ]
        yield Figure(charts=charts, caption=f"{caption} Part {part + 1} of {parts}." if parts > 1 else caption)


def group_forests(results: Results, groupings: list[Grouping], named: set[str]) -> Iterator[Figure]:
    """One for all groups; or, where a row has no room to name its attribute too, one for each attribute.

    Groups with too few events stay out: their limits would flatten the rest.
    """
    levels = [{g.name(lv): lv.replace("_", " ") for lv in g.levels if lv not in g.too_few} for g in groupings]
    attributes = [results.label(grouping.column) for grouping in groupings]
    pairs = list(zip(attributes, levels, strict=True))
    together = {group: f"{attribute}: {level}" for attribute, rows in pairs for group, level in rows.items()}
    if all(len(name) <= LONG_NAME for name in together.values()):
        yield from _group_forest(results, together, named, "Each group")
    else:
        for attribute, rows in pairs:
            yield from _group_forest(results, rows, named, f"{attribute}: each group")


def _group_forest(results: Results, rows: dict[str, str], named: set[str], subject: str) -> Iterator[Figure]:
    """`rows` gives each group's label."""
    horizon, columns = results.horizons[0], {}
    for metric in ("auc", "oe_ratio", "net_benefit_gain"):
        estimates = {group: group_value(results, metric, horizon, group) for group in rows}
        columns[metric] = [
            interval_series([None if group in named else estimates[group] for group in rows]),
            interval_series([estimates[group] if group in named else None for group in rows], colour=1),
        ]
    caption = f"{subject} that can be judged{at_horizon(results, horizon)}, with 95% limits."
    caption += " Squares mark the groups that are served worse." if named & set(rows) else ""
    return forest([*rows.values()], columns, caption)


def group_curves(results: Results, grouping: Grouping, named: set[str]) -> Iterator[Figure]:
    """For the groups that are served worse, and then the largest."""
    model, horizon = results.models[0].name, results.horizons[0]

    def priority(level: str) -> tuple[bool, float]:
        size = results.get("n", None, horizon, grouping.name(level))
        return grouping.name(level) in named or level == grouping.reference, (size and size.value) or 0

    available = [lv for lv in grouping.levels if results.curve("calibration_curve", model, horizon, grouping.name(lv))]
    levels = sorted(sorted(available, key=priority, reverse=True)[:MOST_CURVES], key=available.index)
    if len(levels) < 2:
        return
    calibration, gain = (
        [
            series_of(curve, level.replace("_", " "), place, limits=len(levels) == 2 and name == "calibration_curve")
            for place, level in enumerate(levels)
            if (curve := results.curve(name, model, horizon, grouping.name(level)))
        ]
        for name in ("calibration_curve", "decision_curve_gain")
    )
    label = results.label(grouping.column)
    charts = [against_ideal(f"{label}: calibration", calibration)]
    if gain := [line for line in gain if len(line.x) > 1]:
        x = Axis(label="Risk at which a patient is flagged", percent=True, rules=results.thresholds[:1])
        charts.append(
            Chart(title=f"{label}: decision curves", x=x, y=Axis(label="Net benefit gained", rules=[0]), series=gain)
        )
    caption = (
        "Above zero on a decision curve, the model beats the better of flagging everyone and no one in that group."
    )
    if len(levels) < len(grouping.levels):
        caption += f" {len(levels)} of {len(grouping.levels)} groups are drawn."
    yield Figure(charts=charts, caption=caption)


def _range(metric: str, series: list[Series]) -> tuple[float, float] | None:
    """Limits may run off the chart, by at most as far again as the points are spread or a typical interval is wide."""
    values = [x for line in series for x in line.x if x is not None]
    if not values:
        return None
    limits = [
        (a, b)
        for line in series
        for a, b in zip(line.lower, line.upper, strict=True)
        if a is not None and b is not None
    ]
    low, high = min(values + _IDEALS[metric]), max(values + _IDEALS[metric])
    reach = max([high - low, *sorted(b - a for a, b in limits)[len(limits) // 2 :][:1]])
    low, high = (
        max(min([low, *(a for a, _ in limits)]), low - reach),
        min(max([high, *(b for _, b in limits)]), high + reach),
    )
    margin = 0.05 * (high - low) or 0.05
    return low - margin, high + margin


def _some_rows(series: Series, rows: slice) -> Series:
    parts = {name: getattr(series, name)[rows] for name in ("x", "lower", "upper")}
    return series.model_copy(update={**parts, "y": [*range(len(parts["x"]))]})
