"""Do the patients who were left out or lost differ from the rest?"""

from collections.abc import Iterator

from ....validation.balance import SEPARATE
from ...results import Results
from ..building import SectionPlan
from ..charts import MOST_ROWS, interval_series
from ..document import Axis, Block, Chart, Figure, Paragraph
from ..questions import NOTABLE_SMD, imbalanced
from ..wording import listed, reasons


def _attrition(results: Results) -> Iterator[Block]:
    comparisons: list[tuple[str, float | None, str, str]] = [("smd", None, "Excluded rows", "the analysed")]
    for horizon in results.study.horizon_times():
        lost = f"Patients lost before {results.study.duration(horizon)}"
        comparisons.append(("smd_lost", horizon, lost, "those still at risk at the time"))
    for metric, horizon, who, others in comparisons:
        found = {str(a.at): e for a, e in results.values.items() if (a.metric, a.horizon) == (metric, horizon)}
        if not found:
            continue
        ranked = sorted((name for name in found if found[name].value is not None), key=lambda n: -(found[n].value or 0))
        if differing := imbalanced(results, metric, horizon):
            text = f"{who} clearly differ from {others} in: {listed(differing)}. The results may not hold for them."
        elif ranked:
            text = f"{who} do not clearly differ from {others} in any recorded characteristic."
        else:
            text = f"{who} cannot be compared with {others}. {reasons([*found.values()])}"
        yield Paragraph(text=text, style="answer")
        if not ranked:
            continue
        chart = Chart(
            title=f"{who} against {others}",
            x=Axis(label="Standardised mean difference", rules=[NOTABLE_SMD]),
            y=Axis(names=[results.label(name) for name in ranked[:MOST_ROWS]]),
            series=[interval_series([found[name] for name in ranked[:MOST_ROWS]])],
        )
        caption = (
            f"Absolute differences with 95% limits. Beyond the line at {NOTABLE_SMD}, a difference usually matters."
        )
        if len(ranked) > MOST_ROWS:
            caption += f" The largest {MOST_ROWS} of {len(ranked)} are shown."
        if separate := [results.label(name) for name, estimate in found.items() if estimate.reason == SEPARATE]:
            caption += f" Off the scale, with no overlap at all: {listed(separate)}."
        yield Figure(charts=[chart], caption=caption)


def _methods(results: Results) -> dict[str, str]:
    return {"Missing data": "Rows without an outcome or a prediction were excluded; all models share the same rows."}


SECTION = SectionPlan("attrition", 80, "Attrition", ("11", "20a"), _attrition, _methods)
