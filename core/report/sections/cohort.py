"""Who was studied: the flow of patients and their follow-up."""

from collections.abc import Iterator

from ...analyses.flow import Fate, Flow
from ...privacy import Count
from ...results import Results
from ..building import SectionPlan
from ..charts import series_of, time_axis
from ..document import Axis, Block, Chart, Figure, FlowDiagram, Paragraph
from ..wording import plain, with_share, within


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


SECTION = SectionPlan("cohort", 10, "Patients and follow-up", ("20a", "21"), _cohort)
