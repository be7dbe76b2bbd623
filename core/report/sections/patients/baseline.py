"""The baseline table."""

from collections.abc import Iterator

from ....analyses.patients.characteristics import Baseline, Characteristic
from ....analyses.patients.correlations import Correlations
from ....analyses.patients.group_tables import GroupTables
from ....privacy import Count
from ....results import Results
from ...answers.headline import flow_of
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, Paragraph, Table
from ...parts.group_tables import group_blocks
from ...parts.wording import plain, with_share


def _baseline(results: Results) -> Iterator[Block]:
    flow = flow_of(results)
    if (baseline := results.detail(Baseline)) and baseline.characteristics:
        yield Table(
            caption="Characteristics of the analysed patients",
            columns=["Characteristic", "Median (quartiles) or n (%)", "Mean (SD)", "Missing"],
            rows=[row for found in baseline.characteristics for row in _rows(results, found, flow.analysed)],
            widths=[2.9, 2, 1.2, 0.9],
            note="Identifiers, dates and free text are not described."
            + " A range in place of a count hides a small one." * (results.study.min_cell > 1),
        )
    yield from group_blocks(results, ("development", "column"))
    if correlations := results.detail(Correlations):
        yield _heat_map(results, correlations)


def _heat_map(results: Results, found: Correlations) -> Block:
    if len(found.columns) < 2:
        return Paragraph(text="There are too few numeric or two-level characteristics to correlate.")
    levels = {name: f": {level}" for name, level in found.high_levels.items()}
    axis = Axis(names=[results.label(name) + levels.get(name, "") for name in found.columns])
    caption = "From −1 (one falls as the other rises) to 1, among the patients who have both values."
    if found.sampled_rows:
        caption += f" From a random {found.sampled_rows:,} rows."
    if found.left_out:
        caption += f" {found.left_out} further characteristics are left out."
    return Figure(
        charts=[Chart(title="Spearman correlations", x=axis, y=axis, heat=found.spearman, heat_limit=1)],
        caption=caption,
    )


def _rows(results: Results, found: Characteristic, total: Count) -> list[list[str]]:
    first = [results.label(found.column), "", "", with_share(found.missing, total)]
    if found.summary:
        mean, deviation, lower, median, upper = map(plain, found.summary)
        first[1:3] = f"{median} ({lower} to {upper})", f"{mean} ({deviation})"
    levels = [
        [f"\u2003{level.replace('_', ' ')}", with_share(count, total), "", ""] for level, count in found.levels.items()
    ]
    return [first, *levels]


def _methods(results: Results) -> dict[str, str]:
    if not results.detail(GroupTables):
        return {}
    return {
        "Comparing groups of patients": "Standardised mean differences follow Yang and Dalton (2012), with missing "
        "values left out. Numbers were compared by Welch's test, or by the Kruskal-Wallis test where skewness "
        "exceeded 1; categories by the chi-square test (with Yates' correction in two-by-two tables), or in sparse "
        "tables by Fisher's test or simulation; lost patients by the score test of a Cox model for the time to loss. "
        "Bonferroni's adjustment counts the tests in each table. Where only quartiles were published, they gave the "
        "mean and SD on both sides."
    }


SECTION = SectionPlan("baseline", 15, "Patient characteristics", ("20b",), _baseline, _methods)
