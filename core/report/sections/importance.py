"""Which inputs does the model rely on, and when?"""

from collections.abc import Iterator

from ....models.importance import REPEATS, Importance
from ...analyses.importance import PermutationImportance
from ...results import Results
from ..building import SectionPlan
from ..charts import MOST_ROWS, interval_series, time_axis
from ..document import Axis, Block, Chart, Figure, Paragraph, Series, Table
from ..wording import at_horizon, reasons, with_limits

_MEASURES = {"brier_rise": "Rise in Brier score", "auc_fall": "Rise in 1 − AUC"}
_MOST_LINES = 6


def _importance(results: Results) -> Iterator[Block]:
    if (record := results.detail(PermutationImportance)) is None:
        return
    horizon = results.horizons[0]
    ranked = sorted((i for i in record.importances if i.time == horizon), key=lambda i: -(i.auc_fall.value or 0))[
        :MOST_ROWS
    ]
    if not ranked:
        return
    when = at_horizon(results, horizon)
    if ranked[0].auc_fall.value is not None:
        yield Paragraph(
            text=f"The model's ranking{when} relies most on: {results.label(ranked[0].variable)}.", style="answer"
        )
    charts = [_chart(results, record, ranked, measure) for measure in _MEASURES]
    if charts := [
        chart
        for chart in charts
        if any(None not in point for s in chart.series for point in zip(s.x, s.y, strict=True))
    ]:
        yield Figure(
            charts=charts, caption="How much worse the model does when one input is shuffled between patients."
        )
    yield Table(
        caption=f"Permutation importance{when}",
        columns=["Input", *_MEASURES.values()],
        rows=[
            [results.label(i.variable), with_limits(i.brier_rise, "fine"), with_limits(i.auc_fall, "fine")]
            for i in ranked
        ],
        note=reasons([estimate for i in ranked for estimate in (i.brier_rise, i.auc_fall)]),
    )
    yield Paragraph(
        text=f"Each input was shuffled {REPEATS} times among {record.rows:,} patients. Importance describes the "
        "model, not "
        "what causes the event, and inputs that go together share theirs.",
        style="method",
    )


def _chart(results: Results, record: PermutationImportance, ranked: list[Importance], measure: str) -> Chart:
    title = _MEASURES[measure]
    if len({i.time for i in record.importances if getattr(i, measure).value is not None}) < 2:
        y = Axis(names=[results.label(i.variable) for i in ranked])
        return Chart(
            title=title, x=Axis(rules=[0]), y=y, series=[interval_series([getattr(i, measure) for i in ranked])]
        )
    series = []
    for colour, top in enumerate(ranked[:_MOST_LINES]):
        points = [i for i in record.importances if i.variable == top.variable and getattr(i, measure).value is not None]
        y = [getattr(i, measure).value for i in points]
        series.append(Series(label=results.label(top.variable), x=[i.time for i in points], y=y, colour=colour))
    return Chart(title=title, x=time_axis(results), y=Axis(label="Loss when shuffled", rules=[0]), series=series)


SECTION = SectionPlan("importance", 90, "What the model relies on", ("12e",), _importance)
