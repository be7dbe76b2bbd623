"""Who was studied: the flow of patients, follow-up and the baseline table."""

from collections.abc import Iterator

from ...analyses.characteristics import Baseline, Characteristic
from ...analyses.flow import Fate, Flow
from ...privacy import Count
from ...results import Results
from ..building import SectionPlan
from ..charts import series_of, time_axis
from ..document import Axis, Block, Chart, Figure, FlowDiagram, Paragraph, Table
from ..wording import number, plain, within


def with_share(count: Count, total: Count) -> str:
    return f"{count} ({number(count.exact / total.exact, 'percent')})" if count.exact and total.exact else str(count)


def _endings(results: Results, fate: Fate, total: Count) -> list[str]:
    counts = {f"Event{within(results, fate.horizon)}": fate.events}
    if fate.competing.high:
        counts["Competing event first"] = fate.competing
    if fate.horizon is None:
        counts["No event"] = fate.event_free
    else:
        counts[f"Event-free at {results.study.duration(fate.horizon)}"] = fate.event_free
        counts["Followed for less (censored)"] = fate.lost
    return [f"{label}\n{with_share(count, total)}" for label, count in counts.items()]


def _cohort(results: Results) -> Iterator[Block]:
    flow = results.detail(Flow)
    assert flow is not None
    text = (
        f"Of {flow.supplied} rows supplied, {flow.analysed} were analysed."
        if flow.steps
        else f"All {flow.analysed} rows supplied were analysed."
    )
    if (median := results.get("median_follow_up")) and median.value is not None:
        limits = (
            f" (95% limits {plain(median.lower)} to {plain(median.upper)})" if median.lower and median.upper else ""
        )
        text += (
            f" Median follow-up by reverse Kaplan-Meier was {plain(median.value)} {results.study.time_unit}{limits}."
        )
    yield Paragraph(text=text, style="answer")
    excluded = [f"{step.reason}: {with_share(step.excluded, flow.supplied)}" for step in flow.steps]
    stages = [(f"Rows supplied\n{flow.supplied}", excluded), (f"Analysed\n{flow.analysed}", [])]
    yield FlowDiagram(stages=stages, endings=_endings(results, flow.fates[0], flow.analysed))
    for fate in flow.fates[1:]:
        yield Paragraph(text="; ".join(_endings(results, fate, flow.analysed)).replace("\n", ": ") + ".")
    if (curve := results.curve("risk_over_time", None, None)) and len(curve.x) > 1:
        y = Axis(label="Observed risk", percent=True)
        chart = Chart(
            title="Risk of the event over time",
            x=time_axis(results),
            y=y,
            series=[series_of(curve, None, limits=False)],
        )
        estimator = (
            "the Aalen-Johansen estimate" if results.kind == "competing" else "1 minus the Kaplan-Meier estimate"
        )
        yield Figure(
            charts=[chart], caption=f"The share of patients who have had the event, as {estimator}.", compact=True
        )
    if (baseline := results.detail(Baseline)) and baseline.characteristics:
        yield Table(
            caption="Characteristics of the analysed patients",
            columns=["Characteristic", "Median (quartiles) or number (%)", "Mean (SD)", "Missing"],
            rows=[row for found in baseline.characteristics for row in _rows(results, found, flow.analysed)],
            widths=[2, 2, 1.2, 1],
            note="Identifiers, dates and free text are not described. A range stands for a suppressed count.",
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


SECTION = SectionPlan("cohort", 10, "Patients and follow-up", ("20a", "20b", "21"), _cohort)
