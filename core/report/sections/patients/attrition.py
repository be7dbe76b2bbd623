"""Do the patients who were left out or lost differ from the rest?"""

from collections.abc import Iterator

from .....validation.balance import SEPARATE
from ....analyses.patients.attrition import Attrition
from ....analyses.patients.inclusion import LARGEST_WEIGHT, InclusionWeighting
from ....balance.losses import CONTACT_GAP
from ....balance.tallies import LARGE_BUT_SUPPRESSED, NOTABLE_SMD, is_imbalanced
from ....results import Results
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, Paragraph
from ...parts.charts import interval_series
from ...parts.group_tables import group_blocks
from ...parts.tables import rerun_table
from ...parts.wording import listed, reasons

MOST_ROWS = 32


def _attrition(results: Results) -> Iterator[Block]:
    yield from _differences(results)
    for found in attrition.censoring if (attrition := results.detail(Attrition)) else ():
        if (found.lost + found.administrative).high:
            yield Paragraph(
                text=f"Before {results.study.duration(found.horizon)}, {found.lost} patients were lost, and the "
                f"extract date ended the follow-up of {found.administrative}."
            )
    yield from group_blocks(results, ("excluded", "lost"))
    if weighting := results.detail(InclusionWeighting):
        yield from _weighting(results, weighting)


def _weighting(results: Results, weighting: InclusionWeighting) -> Iterator[Block]:
    if weighting.reason:
        yield Paragraph(text=f"The results were not weighted for the probability of inclusion. {weighting.reason}")
        return
    note = (
        "Weighting lets the analysed patients stand in for the excluded ones who resemble them. It cannot allow for "
        f"differences that were not recorded. The weighted patients are worth {weighting.effective_size:,} unweighted."
    )
    if weighting.capped:
        note += " Some kinds of patient were almost never analysed, and weighting cannot speak for them."
    caption = "Results weighted for the probability of being analysed"
    yield rerun_table(results, weighting.values, caption, ("As analysed", "Weighted"), note)


def _differences(results: Results) -> Iterator[Block]:
    comparisons: list[tuple[str, float | None, str, str]] = [("smd", None, "Excluded rows", "the analysed")]
    for horizon in results.study.horizon_times():
        lost = f"Patients lost before {results.study.duration(horizon)}"
        comparisons.append(("smd_lost", horizon, lost, "those still at risk at the time"))
        cut_off = f"Patients cut off by the extract date before {results.study.duration(horizon)}"
        comparisons.append(("smd_administrative", horizon, cut_off, "those still at risk at the time"))
    for metric, horizon, who, others in comparisons:
        found = {str(a.at): e for a, e in results.values.items() if (a.metric, a.horizon) == (metric, horizon)}
        if not found:
            continue
        ranked = sorted((name for name in found if found[name].value is not None), key=lambda n: -(found[n].value or 0))
        if differing := [
            results.label(name) for name in dict.fromkeys([*ranked, *found]) if is_imbalanced(found[name])
        ]:
            text = f"{who} clearly differ from {others} in: {listed(differing)}. The results may not hold for them."
        elif ranked:
            text = f"{who} do not clearly differ from {others} in any recorded characteristic."
        else:
            text = f"{who} cannot be compared with {others}. {reasons([*found.values()])}"
        leading = metric == "smd" or (metric, horizon) == ("smd_lost", results.horizons[0])
        yield Paragraph(text=text, style="answer" if leading or differing else "body")
        if not ranked or not (leading or differing):
            continue
        chart = Chart(
            title=f"{who} against {others}",
            x=Axis(label="Standardised mean difference", rules=[NOTABLE_SMD]),
            y=Axis(names=[results.label(name) for name in ranked[:MOST_ROWS]]),
            series=[interval_series([found[name] for name in ranked[:MOST_ROWS]])],
        )
        caption = f"Differences in standard deviations, with 95% limits. One beyond {NOTABLE_SMD} usually matters."
        if len(ranked) > MOST_ROWS:
            caption += f" The largest {MOST_ROWS} of {len(ranked)} are shown."
        if separate := [results.label(name) for name, estimate in found.items() if estimate.reason == SEPARATE]:
            caption += f" Off the scale, with no overlap at all: {listed(separate)}."
        if hidden := [results.label(name) for name, estimate in found.items() if estimate == LARGE_BUT_SUPPRESSED]:
            caption += f" Large, but suppressed for a small count: {listed(hidden)}."
        yield Figure(charts=[chart], caption=caption)


def _methods(results: Results) -> dict[str, str]:
    sentences = []
    if any(address.metric in ("smd_lost", "smd_administrative") for address in results.values):
        sentences.append("Each lost patient was compared with those still at risk at that time.")
    if sentences and results.detail(Attrition):
        sentences.append(
            f"Follow-up that ended within {CONTACT_GAP:.0%} of the horizon from the extract date counted as "
            "administrative censoring, and was compared separately."
        )
    if (weighting := results.detail(InclusionWeighting)) and not weighting.reason:
        sentences.append(
            "The probability of being analysed came from a logistic regression on "
            f"{listed([results.label(name) for name in weighting.predictors], 20)}. Its inverse, at most "
            f"{LARGEST_WEIGHT:g}, weighted each patient, and was held fixed in the bootstrap."
        )
    return {"Attrition": " ".join(sentences)} if sentences else {}


SECTION = SectionPlan("attrition", 80, "Attrition", ("11", "20a"), _attrition, _methods)
