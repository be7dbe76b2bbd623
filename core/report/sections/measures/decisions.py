"""Would acting on the model do more good than flagging everyone or no one?"""

from collections.abc import Iterator

from ....results import Results
from ...answers.questions import usefulness
from ...building import SectionPlan
from ...document import Block, Paragraph
from ...parts.charts import decision_chart, in_pairs, skipped_points
from ...parts.tables import measures_table
from ...parts.wording import percent, plain

_MEASURES = ("flag_rate", "sensitivity", "specificity", "ppv", "npv", "net_benefit", "net_benefit_gain")


def _decisions(results: Results) -> Iterator[Block]:
    if not any(model.risk_at for model in results.models):
        return
    answer, threshold = usefulness(results), results.thresholds[0]
    yield Paragraph(text=f"{answer.question} {answer.answer}", style="answer")
    flagged = plain(float(f"{1 / threshold:.2g}"))
    yield Paragraph(
        text=f"A threshold is a trade-off. This one accepts flagging about {flagged} patients to find one who has the "
        "event."
    )
    charts = [chart for horizon in results.horizons if (chart := decision_chart(results, horizon))]
    caption = (
        "Net benefit at each threshold, with 95% limits. The model is useful where it lies above flagging everyone "
        f"and no one. The upright line marks {percent(threshold)}."
    )
    yield from in_pairs(charts, caption + skipped_points(results))
    yield from measures_table(results, _MEASURES, "Consequences of flagging", by_threshold=True)


SECTION = SectionPlan("decisions", 50, "Clinical usefulness", ("23a",), _decisions)
