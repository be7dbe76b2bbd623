"""What happened to the patients in each risk tier."""

from collections.abc import Iterator

from .....validation.estimate import Estimate
from ....analyses.measures.tiers import Tiers
from ....analyses.patients.imputation import Imputation
from ....metrics import METRICS
from ....results import Results
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, Paragraph, Table
from ...parts.charts import interval_series, series_of, time_axis
from ...parts.group_charts import group_value
from ...parts.significance import chi_square_text, p_clause
from ...parts.wording import at_horizon, listed, measure_label, number, plain, shown, table_note, with_limits, within

# Places in the palette, from the lowest tier up. The highest tier always takes the last.
_COLOURS = (0, 4, 2, 3, 5, 1)
_MEASURES = ("n", "events", "observed_risk", "expected_risk", "oe_ratio")
_RATES = ("flag_rate", "sensitivity", "specificity", "ppv", "npv")


def _tiers(results: Results) -> Iterator[Block]:
    if (record := results.detail(Tiers)) is None:
        return
    horizon = results.horizons[0]
    risks = [group_value(results, "observed_risk", horizon, tier.group) for tier in record.tiers]
    known = [
        f"{number(risk.value, 'percent')} ({tier.name.lower()})"
        for tier, risk in zip(record.tiers, risks, strict=True)
        if risk and risk.value is not None
    ]
    answer = f"By tier, the observed risk{within(results, horizon)} was {listed(known)}."
    yield Paragraph(text=answer if known else "The tiers have too few patients or events to show.", style="answer")
    tests = f"Trend in risk over the tiers (Cochran-Armitage): {chi_square_text(record.trend)}."
    if record.gray and record.gray.p_value is not None:
        tests += f" Difference in cumulative incidence (Gray): {chi_square_text(record.gray)}."
    if record.log_rank:
        compared = "the cause-specific hazard" if record.gray else "time to the event"
        tests += f" Difference in {compared} (log-rank): {chi_square_text(record.log_rank)}."
    yield Paragraph(text=tests)
    if record.blurred:
        yield Paragraph(
            text="Only a few patients lie between a cut-off and a threshold, so the counts of the tiers beside it are "
            "suppressed and their risks rounded. To see them, make the two equal or move them apart."
        )
    yield from _figure(results, record, risks)
    for time in results.horizons:
        yield _table(results, record, time)
    yield from _flagging(results, record)
    if record.times:
        yield Table(
            caption=f"Number at risk, by time ({results.study.time_unit})",
            columns=["Tier", *map(plain, record.times)],
            rows=[[tier.name, *("·" if n is None else f"{n:,}" for n in tier.at_risk)] for tier in record.tiers],
            note="· Suppressed: it would reveal a small count." if any(None in t.at_risk for t in record.tiers) else "",
        )


def _figure(results: Results, record: Tiers, risks: list[Estimate | None]) -> Iterator[Figure]:
    """Each tier's risk over time, or else at the horizon."""
    colours, caption = [*_COLOURS[: len(risks) - 1], _COLOURS[-1]], "Tiers are useful when their risks lie well apart."
    curves = [
        series_of(curve, tier.name, colours[place], limits=False)
        for place, tier in enumerate(record.tiers)
        if (curve := results.curve("tier_risk", results.models[0].name, None, tier.group))
    ]
    if curves:
        title = "Cumulative incidence" if results.kind == "competing" else "Risk over time (1 − Kaplan-Meier)"
        chart = Chart(title=title, x=time_axis(results), y=Axis(label="Had the event", percent=True), series=curves)
        yield Figure(charts=[chart], caption=caption)
    elif tops := [risk.upper or risk.value for risk in risks if risk and risk.value is not None]:
        chart = Chart(
            title=f"Observed risk{at_horizon(results, results.horizons[0])}",
            x=Axis(label="Observed risk", percent=True, range=(0, min(1.1 * max(tops), 1) or 1)),
            y=Axis(names=[tier.name for tier in record.tiers]),
            series=[
                interval_series([risk if row == place else None for row, risk in enumerate(risks)], colour=colour)
                for place, colour in enumerate(colours)
            ],
        )
        yield Figure(charts=[chart], caption=f"{caption} Bars are 95% limits.")


def _table(results: Results, record: Tiers, horizon: float | None) -> Table:
    metrics = [metric for metric in _MEASURES if group_value(results, metric, horizon, record.tiers[0].group)]
    with_median = horizon == results.horizons[0] and results.kind == "survival"
    rows, estimates = [], []
    for tier, span in zip(record.tiers, _spans(results, record), strict=True):
        cells = [group_value(results, metric, horizon, tier.group) for metric in metrics]
        texts = [shown(metric, cell, gap="\n") for metric, cell in zip(metrics, cells, strict=True)]
        rows.append([f"{tier.name}\n{span}", *texts, *([_median(tier.median_survival)] if with_median else [])])
        estimates += cells
    median = [f"Median survival ({results.study.time_unit})"] if with_median else []
    columns = ["Tier", *(measure_label(results, metric) for metric in metrics), *median]
    note = table_note(metrics if horizon == results.horizons[0] else (), estimates)
    return Table(caption=f"Risk tiers{at_horizon(results, horizon)}", columns=columns, rows=rows, note=note)


def _flagging(results: Results, record: Tiers) -> Iterator[Table]:
    """For a score, which has no thresholds of risk."""
    model, horizon = results.models[0].name, results.horizons[0]
    found = [[results.get(metric, model, horizon, at=cutoff) for metric in _RATES] for cutoff in record.cutoffs]
    if horizon not in results.models[0].risk_at and any(map(any, found)):
        yield Table(
            caption=f"Flagging at each cut-off{at_horizon(results, horizon)} (95% limits)",
            columns=[
                "Flagging up to" if results.study.is_lower_worse() else "Flagging from",
                *(METRICS[metric].label for metric in _RATES),
            ],
            rows=[
                [f"{cutoff:.10g}", *(shown(metric, cell, gap="\n") for metric, cell in zip(_RATES, cells, strict=True))]
                for cutoff, cells in zip(record.cutoffs, found, strict=True)
            ],
            note=table_note(_RATES, [cell for cells in found for cell in cells]),
        )


def _median(median: Estimate | None) -> str:
    if median is None or median.value is None:
        return "not reached" if median and "Not reached" in (median.reason or "") else with_limits(median)
    limits = (
        "" if median.lower is None or median.upper is None else f"\n({plain(median.lower)} to {plain(median.upper)})"
    )
    return plain(median.value) + limits


def _spans(results: Results, record: Tiers) -> list[str]:
    """Cut-offs are printed in full: one rounded for show would put patients in other tiers."""
    is_risk = results.horizons[0] in results.models[0].risk_at
    cuts = [f"{100 * cut:.10g}%" if is_risk else f"{cut:.10g}" for cut in record.cutoffs]
    if results.study.is_lower_worse():
        middle = [f"over {low} to {high}" for high, low in zip(cuts, cuts[1:], strict=False)]
        return [f"over {cuts[0]}", *middle, f"{cuts[-1]} or less"]
    middle = [f"{low} to under {high}" for low, high in zip(cuts, cuts[1:], strict=False)]
    return [f"under {cuts[0]}", *middle, f"{cuts[-1]} or more"]


def _methods(results: Results) -> dict[str, str]:
    if (record := results.detail(Tiers)) is None:
        return {}
    text = "The cut-offs were an input to this analysis, which did not search for them."
    if record.search and results.study.tier_search == "logrank":
        allowing = (
            "" if record.search.p_value is None else f"; {p_clause(record.search.p_value)} allowing for the search"
        )
        text = (
            "The cut-off was learned on the development cohort alone, as the maximally selected log-rank statistic "
            f"with at least a tenth of patients on each side ({record.search.statistic:.2f}{allowing})."
        )
    elif record.search:
        text = (
            "The cut-offs were learned on the development cohort alone, as the pair with the largest chi-square "
            f"({record.search.statistic:,.1f}) over the 30th to 60th and 60th to 95th percentiles of the prediction."
        )
    if results.kind != "binary":
        text += (
            " The trend test used pseudo-values to allow for censoring. The curves and the log-rank test ran to the "
            "last horizon, and the curves join times between which no small number had the event."
        )
    text += {
        "competing": " Gray's test compares cumulative incidence, and the log-rank test cause-specific hazards.",
        "survival": " Median survival used all follow-up.",
    }.get(results.kind, "")
    if results.detail(Imputation) and results.study.missing == "multiple":
        text += " Tests were pooled over imputations by the D2 rule (Li et al. 1991)."
    return {"Risk tiers": text}


SECTION = SectionPlan("tiers", 55, "Risk tiers", ("15", "23a"), _tiers, _methods)
