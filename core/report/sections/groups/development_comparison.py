"""Does the model do as well here as where it was built?"""

from collections.abc import Iterator

from ....analyses.groups.development_comparison import DevelopmentComparison
from ....metrics import METRICS
from ....results import Results
from ...building import SectionPlan
from ...document import Block, Paragraph, Table
from ...parts.significance import p_text
from ...parts.wording import NOT_APPLICABLE, at_horizon, listed, meanings, reasons, shown, side

_RANKING = ("auc", "c_harrell", "c_uno")
_AS_PUBLISHED = (
    "Development figures are those in the model's file, taken as exact, so the limits of a difference are too narrow. "
    "They may be for another length of follow-up."
)


def _development(results: Results) -> Iterator[Block]:
    if (record := results.detail(DevelopmentComparison)) is None:
        return
    if record.reason:
        yield Paragraph(text=f"Performance in the development cohort is not known. {record.reason}")
        return
    ranking = next((change for change in record.changes if change.metric in _RANKING), None)
    if ranking and ranking.difference and ranking.difference.value is not None:
        verdicts = {
            1: "ranks patients better",
            -1: "ranks patients less well",
            0: "is not shown to rank better or worse",
        }
        verdict = verdicts[side(ranking.difference, 0)]
        difference = f"{METRICS[ranking.metric].label} {shown(ranking.metric, ranking.difference, signed=True)}"
        where = "was reported for" if record.published else "in"
        text = f"It {verdict} here than {where} its development cohort: {difference}."
        yield Paragraph(text=text, style="answer")
    yield Paragraph(
        text="A model looks better than it is on the patients it was built on, so some fall is usual. The AUC also "
        "falls where patients are more alike, even if every risk is right."
    )
    width = 4 if record.published else 5
    rows = [
        [
            METRICS[change.metric].label,
            *(shown(change.metric, estimate, gap="\n") for estimate in (change.development, change.validation)),
            shown(change.metric, change.difference, signed=True, gap="\n"),
            p_text(change.test.p_value) if change.test else NOT_APPLICABLE,
        ][:width]
        for change in record.changes
    ]
    absent = _AS_PUBLISHED if record.published else reasons([change.difference for change in record.changes])
    yield Table(
        caption=f"Development against validation{at_horizon(results, results.horizons[0])}",
        columns=["Measure (95% limits)", "Development", "This cohort", "Difference", "p"][:width],
        rows=rows,
        widths=[1.4, 1.2, 1.2, 1.2, 0.7][:width],
        note=f"{meanings(change.metric for change in record.changes)} {absent}".strip(),
    )


def _methods(results: Results) -> dict[str, str]:
    if (record := results.detail(DevelopmentComparison)) is None:
        return {}
    sentences = []
    if record.cohort:
        sentences.append(
            f"The model was applied unchanged to its development cohort ({record.cohort}) under the same rules. "
            "Differences take the two cohorts as independent; for the AUC of a yes or no outcome this is DeLong's test."
        )
    if record.unconverted:
        names = listed([results.label(name) for name in record.unconverted], 20)
        sentences.append(
            f"Judging by its medians, it already had the model's units for {names}: no conversion was made."
        )
    return {"Development cohort": " ".join(sentences)} if sentences else {}


SECTION = SectionPlan(
    "development_comparison", 62, "Development against validation", ("20c", "23a"), _development, _methods
)
