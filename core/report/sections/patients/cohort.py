"""Who was studied: the flow of patients and their follow-up."""

from collections.abc import Iterator

from ....analyses.patients.flow import Fate, Flow
from ....privacy import Count
from ....results import Results
from ....study.data import TIME_FROM_DATES
from ...answers.headline import flow_of
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, FlowDiagram, Paragraph
from ...parts.charts import series_of, time_axis
from ...parts.wording import plain, with_share, within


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


def _stages(flow: Flow) -> list[tuple[str, list[str]]]:
    stages, left = [], flow.analysed
    for by_design in (False, True):
        if steps := [step for step in flow.steps if step.by_design == by_design]:
            left = sum((step.excluded for step in steps), left)
            stages.insert(0, (left, [f"{step.reason}: {with_share(step.excluded, left)}" for step in steps]))
    named = zip(("Rows supplied", "Eligible"), stages, strict=False)
    analysed = f"Analysed\n{flow.analysed}" + (f" rows of {flow.patients} patients" if flow.patients else "")
    return [*((f"{name}\n{count}", excluded) for name, (count, excluded) in named), (analysed, [])]


def _methods(results: Results) -> dict[str, str]:
    study, sentences = results.study, []
    if study.eligibility:
        rules = "; ".join(condition.rule for condition in study.eligibility)
        sentences.append(f"Rows were eligible if they met, in this order: {rules}.")
    if study.repeated_rows == "all":
        sentences.append("All of a patient's rows were kept, and limits come from resampling patients.")
    elif study.repeated_rows == "random":
        sentences.append("One of each patient's eligible rows was drawn at random.")
    elif study.repeated_rows:
        order = "by index date" if study.index_date else "in the file's order"
        sentences.append(f"The {study.repeated_rows} of each patient's eligible rows was kept, {order}.")
    if study.time == TIME_FROM_DATES:
        ends = {"the event": study.event_date, "the last contact": study.last_contact}
        named = " or else ".join(f"{what} ('{column}')" for what, column in ends.items() if column)
        closed = f", and ended no later than the extract date ({study.extract_date})" if study.extract_date else ""
        sentences.append(f"Follow-up ran from '{study.index_date}'{f' to {named}' if named else ''}{closed}.")
    if study.weight:
        sentences.append(f"Estimates are weighted by '{study.weight}'; counts of patients are not.")
    if results.kind != "binary":
        sentences.append("Median follow-up is the reverse Kaplan-Meier estimate.")
    return {"Participants": " ".join(sentences)} if sentences else {}


def _cohort(results: Results) -> Iterator[Block]:
    flow = flow_of(results)
    text = (
        f"Of {flow.supplied} rows supplied, {flow.analysed} were analysed."
        if flow.steps
        else f"All {flow.analysed} rows supplied were analysed."
    )
    if (median := results.get("median_follow_up")) and median.value is not None:
        limits = (
            f" (95% limits {plain(median.lower)} to {plain(median.upper)})" if median.lower and median.upper else ""
        )
        text += f" Median follow-up was {plain(median.value)} {results.study.time_unit}{limits}."
    yield Paragraph(text=text, style="answer")
    yield FlowDiagram(stages=_stages(flow), endings=_endings(results, flow.fates[0], flow.analysed))
    for fate in flow.fates[1:]:
        yield Paragraph(text=". ".join(_endings(results, fate, flow.analysed)).replace("\n", ": ") + ".")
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


SECTION = SectionPlan("cohort", 10, "Patients and follow-up", ("20a", "21"), _cohort, _methods)
