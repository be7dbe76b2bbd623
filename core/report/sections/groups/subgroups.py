"""Does the model serve every group?"""

from collections.abc import Iterator, Sequence

from .....validation.comparison.cross_fitting import MOST_ROWS
from .....validation.comparison.fairness import FEWEST_EVENTS
from .....validation.comparison.multiplicity import holm
from ....analyses.groups.added_attributes import CHANGES, FOLDS, AddedAttributes
from ....analyses.groups.subgroups import EVENTS_FOR_CURVES, Grouping, Subgroups
from ....comparisons.comparator import REGRESSIONS
from ....metrics import METRICS
from ....results import Results
from ...answers.groups import served_worse
from ...building import SectionPlan
from ...document import Block, Paragraph, Table
from ...parts.group_charts import group_curves, group_forests, group_value
from ...parts.significance import p_text
from ...parts.wording import at_horizon, listed, measure_label, percent, reasons, shown, side, table_note

_PERFORMANCE = ("n", "events", "observed_risk", "auc", "oe_ratio", "calibration_slope", "net_benefit_gain")
_RATES = ("observed_risk", "flag_rate", "sensitivity", "specificity", "ppv", "npv")
_GAPS = (
    "oe_ratio",
    "net_benefit",
    "net_benefit_gain",
    "observed_risk",
    "flag_rate",
    "sensitivity",
    "false_positive_rate",
)
# Beyond this many groups the report keeps to one row a group, and to the gaps that stand out.
MANY_GROUPS = 16
MOST_CURVE_FIGURES = 3

Rows = list[tuple[Grouping, list[str]]]


def _subgroups(results: Results) -> Iterator[Block]:
    subgroups, study = results.detail(Subgroups), results.study
    if subgroups is None or not study.attributes():
        return
    groupings = [g for g in subgroups.groupings if g.column != study.site or g.column in study.attributes()]
    found, horizon = subgroups.disparities, results.horizons[0]
    named, everyone = {*found.too_low, *found.too_high, *found.harmed}, [(g, g.levels) for g in groupings]
    many = sum(len(grouping.levels) for grouping in groupings) > MANY_GROUPS
    yield Paragraph(text=f"Who is served worse? {served_worse(results)[0]}", style="answer")
    judged = (
        "Groups are judged on whether their risks are right (O/E) and on the net benefit that the model adds, allowing "
        "for the number of groups compared. Wide limits mean that the question is open. "
    )
    yield Paragraph(
        text=f"{judged if horizon in results.models[0].risk_at else ''}The AUC is lower inside each band of a strong "
        "predictor, such as age, because patients in one band are more alike; that alone is no fault in the model."
    )
    yield from group_forests(results, groupings, named)
    for time in results.horizons:
        yield from _table(results, everyone, time, _PERFORMANCE, f"Performance by subgroup{at_horizon(results, time)}")
    first = sorted(groupings, key=lambda grouping: not named & set(map(grouping.name, grouping.levels)))
    figures = [figure for grouping in first for figure in group_curves(results, grouping, named)]
    yield from figures[:MOST_CURVE_FIGURES]
    if horizon in results.models[0].risk_at:
        when = f"{at_horizon(results, horizon)}, threshold {percent(results.thresholds[0])}"
        if not many:
            yield from _table(results, everyone, horizon, _RATES, f"Flagging by subgroup{when}")
        yield from _gaps(results, groupings, f"Gaps from the reference group{when}", only_marked=many)
    yield from _attributes(results, groupings)


def _marked(results: Results, metric: str, group: str) -> bool:
    return bool(side(group_value(results, f"{metric}_gap_adjusted", results.horizons[0], group), 0))


def _gaps(results: Results, groupings: list[Grouping], caption: str, *, only_marked: bool) -> Iterator[Block]:
    def wanted(grouping: Grouping, level: str) -> bool:
        stands_out = level not in grouping.too_few and any(_marked(results, m, grouping.name(level)) for m in _GAPS)
        return level != grouping.reference and (stands_out or not only_marked)

    rows = [(g, [level for level in g.levels if wanted(g, level)]) for g in groupings]
    note = (
        "* Still clear of zero after allowing for all the groups compared on that measure. Even a perfect model flags "
        "more, finds more and has more net benefit where the observed risk is higher, so those gaps only describe."
    )
    note += " Only groups with such a gap are listed; the table of values has every group." if only_marked else ""
    if only_marked and not any(levels for _, levels in rows):
        yield Paragraph(
            text="No gap from the reference group is clear of zero after allowing for the number of groups."
        )
    yield from _table(results, rows, results.horizons[0], _GAPS, caption, suffix="_gap", note=note)


def _table(
    results: Results,
    chosen: Rows,
    horizon: float | None,
    metrics: Sequence[str],
    caption: str,
    suffix: str = "",
    note: str = "",
) -> Iterator[Table]:
    names = [grouping.name(level) for grouping, levels in chosen for level in levels]
    metrics = [metric for metric in metrics if names and group_value(results, metric + suffix, horizon, names[0])]
    rows, estimates = [], []
    for grouping, levels in chosen:
        against = f", against {grouping.reference.replace('_', ' ')}" if suffix else ""
        rows += [[results.label(grouping.column) + against]] if levels else []
        for level in levels:
            name, few = grouping.name(level), level in grouping.too_few and horizon == results.horizons[0]
            judged = bool(suffix) and not few and grouping.reference not in grouping.too_few
            row = [level.replace("_", " ") + ("\ntoo few events to judge" if few else "")]
            for metric in metrics:
                estimates.append(group_value(results, metric + suffix, horizon, name))
                mark = "*" if judged and _marked(results, metric, name) else ""
                row.append(shown(metric, estimates[-1], signed=bool(suffix), gap=f"{mark}\n"))
            rows.append(row)
    if metrics:
        widths = [1.2, *(0.7 if METRICS[metric].style == "count" else 1.1 for metric in metrics)]
        columns = ["Group", *(measure_label(results, metric) for metric in metrics)]
        explained = metrics if horizon == results.horizons[0] and not suffix else ()
        note = f"{note} {table_note(explained, estimates)}".strip()
        yield Table(caption=caption, columns=columns, rows=rows, widths=widths, note=note)


def _attributes(results: Results, groupings: list[Grouping]) -> Iterator[Table]:
    added = results.detail(AddedAttributes)
    changes = added.changes if added else {}
    adjusted = holm([grouping.interaction.p_value for grouping in groupings])
    rows = [
        [
            results.label(grouping.column),
            p_text(p_value),
            *(shown(metric, changes.get(grouping.column, {}).get(metric), signed=True, gap="\n") for metric in CHANGES),
        ]
        for grouping, p_value in zip(groupings, adjusted, strict=True)
        if p_value is not None or grouping.column in changes
    ]
    if rows:
        yield Table(
            caption="Does the attribute tell us more than the model does?",
            columns=["Attribute", "Interaction, p", "Change in AUC", "Change in Brier score", "Change in net benefit"],
            rows=rows,
            note="A small p means that the prediction is more closely tied to the outcome in some groups than in "
            "others; a large one does not show that they are served alike. The changes are those from adding the "
            "attribute to the model; a lower Brier score is better. A small change for the worse is the cost of "
            "fitting, and means only that the attribute adds nothing. "
            + reasons([estimate for found in changes.values() for estimate in found.values()]),
        )


def _methods(results: Results) -> dict[str, str]:
    study, added = results.study, results.detail(AddedAttributes)
    crossed = [f"{' by '.join(map(results.label, columns))}" for columns in study.intersections]
    if not (columns := listed([*map(results.label, study.groupings()), *crossed], 60)):
        return {}
    censoring = "" if results.kind == "binary" else ", and censoring,"
    text = (
        f"Groups were formed by {columns}. Every measure{censoring} was estimated within each group. A group was "
        f"judged if at least {FEWEST_EVENTS} patients had, or were expected to have, each outcome."
    )
    if results.horizons[0] in results.models[0].risk_at:
        text += (
            f" Its curves were drawn if {EVENTS_FOR_CURVES} had. To say who is served worse, each group was compared "
            "with its attribute's reference group on O/E (cube-root scale), and on net benefit gained where that was "
            "below zero. Critical values allowed for all groups at once (Dunnett within an attribute, Šidák across "
            "them), so that about 5% of studies raise a false alarm. Gaps were marked by the same allowance, one "
            "measure at a time."
        )
    if study.attributes():
        text += (
            " The interaction test was the Wald test that the groups share one slope on the prediction, with Holm's "
            "adjustment across attributes."
        )
    if added:
        text += (
            f" To add an attribute, a {REGRESSIONS[results.kind]} on the prediction was cross-fitted in {FOLDS} folds "
            f"with and without it{f', on a random sample of about {MOST_ROWS:,} rows' if added.sampled else ''}."
        )
    return {"Subgroups": text}


SECTION = SectionPlan("subgroups", 70, "Subgroups and fairness", ("14", "23a"), _subgroups, _methods)
