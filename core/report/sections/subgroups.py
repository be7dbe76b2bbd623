"""Does the model serve every group?"""

from collections.abc import Iterator, Sequence

from ....validation.estimate import Estimate
from ...analyses.subgroups import Grouping, Subgroups
from ...metrics import METRICS
from ...results import Results
from ..building import SectionPlan
from ..charts import MOST_ROWS, interval_series
from ..document import Axis, Block, Chart, Figure, Paragraph, Table
from ..group_answers import served_worse
from ..wording import at_horizon, group_name, listed, percent, reasons, shown

_PERFORMANCE = ("n", "events", "observed_risk", "auc", "oe_ratio", "calibration_slope", "brier")
_DECISIONS = ("flag_rate", "sensitivity", "specificity", "ppv", "npv", "net_benefit_gain")
_GAPS = ("auc", "oe_ratio", "calibration_slope", "net_benefit_gain", "flag_rate", "sensitivity")
_IDEALS = {"auc": [], "oe_ratio": [1.0], "net_benefit_gain": [0.0]}


def _subgroups(results: Results) -> Iterator[Block]:
    if (subgroups := results.detail(Subgroups)) is None:
        return
    yield Paragraph(text=f"Who is served worse? {served_worse(results)[0]}", style="answer")
    yield Paragraph(
        text="Groups are judged on whether their risks are right (O/E) and on the net benefit that the model adds. "
        "Even a perfect model flags more, and finds more, in a group whose risk is higher, so gaps in those rates only "
        "describe. Wide limits mean that the question is open, not that the groups are served alike."
    )
    groupings, threshold = subgroups.groupings, percent(results.thresholds[0])
    for horizon in results.horizons:
        when = at_horizon(results, horizon)
        yield from _forest(results, groupings, horizon)
        yield from _table(results, groupings, horizon, _PERFORMANCE, f"Performance by subgroup{when}")
        yield from _table(results, groupings, horizon, _DECISIONS, f"Flagging by subgroup{when}, threshold {threshold}")
        yield from _table(results, groupings, horizon, _GAPS, f"Gaps from the largest group{when}", suffix="_gap")


def _value(results: Results, metric: str, horizon: float | None, group: str) -> Estimate | None:
    where = (metric, results.models[0].name, horizon, group)
    return results.get(*where) or results.get(*where, results.thresholds[0])


def _forest(results: Results, groupings: list[Grouping], horizon: float | None) -> Iterator[Figure]:
    names = [grouping.name(level) for grouping in groupings for level in grouping.levels]
    for start in range(0, len(names), MOST_ROWS):
        groups, charts = names[start : start + MOST_ROWS], []
        for metric, ideal in _IDEALS.items():
            estimates = [_value(results, metric, horizon, group) for group in groups]
            if any(estimate and estimate.value is not None for estimate in estimates):
                y = Axis(names=[group_name(results, group) for group in groups])
                charts.append(
                    Chart(title=METRICS[metric].label, x=Axis(rules=ideal), y=y, series=[interval_series(estimates)])
                )
        if charts:
            yield Figure(charts=charts, caption=f"Each group{at_horizon(results, horizon)}, with 95% limits.")


def _table(
    results: Results,
    groupings: list[Grouping],
    horizon: float | None,
    metrics: Sequence[str],
    caption: str,
    suffix: str = "",
) -> Iterator[Table]:
    first = groupings[0].name(groupings[0].reference)
    metrics = [metric for metric in metrics if _value(results, metric, horizon, first)]
    rows, notes = [], []
    for grouping in groupings:
        levels = [level for level in grouping.levels if not suffix or level != grouping.reference]
        against = f", against {grouping.reference.replace('_', ' ')}" if suffix else ""
        rows += [[results.label(grouping.column) + against]] if levels else []
        for level in levels:
            cells = [_value(results, metric + suffix, horizon, grouping.name(level)) for metric in metrics]
            texts = (
                shown(metric, cell, signed=bool(suffix), gap="\n") for metric, cell in zip(metrics, cells, strict=True)
            )
            rows.append([level.replace("_", " "), *texts])
            if why := reasons(cells):
                notes.append(f"{group_name(results, grouping.name(level))}. {why}")
    if rows and metrics:
        widths = [1.1, *(0.65 if METRICS[metric].style == "count" else 1.1 for metric in metrics)]
        columns = ["Group", *(METRICS[metric].label for metric in metrics)]
        yield Table(caption=caption, columns=columns, rows=rows, widths=widths, note=" ".join(notes))


def _methods(results: Results) -> dict[str, str]:
    columns = listed([results.label(column) for column in results.study.groupings()], 50)
    text = f"Groups were formed by {columns}. Every measure, and censoring, was estimated within each group."
    return {"Subgroups": text} if columns else {}


SECTION = SectionPlan("subgroups", 70, "Subgroups and fairness", ("14", "23a"), _subgroups, _methods)
