"""Which inputs does the model rely on, and when?"""

from collections.abc import Callable, Iterator

from .....models.importance import REPEATS, Importance
from ....analyses.model.importance import PermutationImportance
from ....results import Results
from ....study.study import Study
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, Paragraph, Table
from ...parts.charts import estimate_series, interval_series
from ...parts.wording import listed, side, table_note, with_limits

_MEASURES = {"brier_rise": "Rise in Brier score", "auc_fall": "Fall in AUC"}
_MOST_LINES, _MOST_LISTED = 4, 20

Label = Callable[[str], str]


def importance_blocks(record: PermutationImportance, study: Study, label: Label) -> Iterator[Block]:
    if record.reason:
        yield Paragraph(text=record.reason)
        return
    horizon = next(iter(study.horizon_times()), None)
    ranked = sorted((i for i in record.importances if i.time == horizon), key=lambda i: -(i.auc_fall.value or 0))
    if not (ranked := ranked[:_MOST_LISTED]):
        return
    when = "" if horizon is None else f" at {study.duration(horizon)}"
    if clear := [label(i.variable) for i in ranked if side(i.auc_fall, 0) > 0]:
        others = f" It also clearly relies on {listed(clear[1:], 5)}." if clear[1:] else ""
        yield Paragraph(text=f"The model's ranking{when} relies most on {clear[0]}.{others}", style="answer")
    elif ranked[0].auc_fall.value is not None:
        yield Paragraph(text=f"No single input clearly improves the model's ranking{when}.", style="answer")
    charts = [
        _chart(record, ranked, measure, study, label)
        for measure in _MEASURES
        if any(getattr(i, measure).value is not None for i in ranked)
    ]
    if charts:
        caption = "How much worse the model does when one input is shuffled between patients, with 95% limits."
        yield Figure(charts=charts, caption=caption, compact=True)
    yield Table(
        caption=f"Permutation importance{when}",
        columns=["Input", *_MEASURES.values()],
        rows=[[label(i.variable), with_limits(i.brier_rise, "fine"), with_limits(i.auc_fall, "fine")] for i in ranked],
        note=table_note(("brier", "auc"), [estimate for i in ranked for estimate in (i.brier_rise, i.auc_fall)]),
    )
    yield Paragraph(
        text=f"Each input was shuffled {REPEATS} times among {record.rows:,} rows. The limits allow for the sampling "
        "of patients and for the luck of the shuffles. Importance describes the model, not what causes the event, and "
        "inputs that go together share theirs.",
        style="method",
    )


def _chart(record: PermutationImportance, ranked: list[Importance], measure: str, study: Study, label: Label) -> Chart:
    title, known = _MEASURES[measure], [i for i in record.importances if getattr(i, measure).value is not None]
    if len({i.time for i in known}) < 2:
        y, points = Axis(names=[label(i.variable) for i in ranked]), [getattr(i, measure) for i in ranked]
        return Chart(title=title, x=Axis(rules=[0]), y=y, series=[interval_series(points)])
    series = []
    for colour, top in enumerate(ranked[:_MOST_LINES]):
        own = [i for i in known if i.variable == top.variable]
        losses = [getattr(i, measure) for i in own]
        series.append(estimate_series([i.time for i in own], losses, label(top.variable), colour))
    x = Axis(label=f"Time ({study.time_unit})")
    return Chart(title=title, x=x, y=Axis(label="Loss when shuffled", rules=[0]), series=series)


def _importance(results: Results) -> Iterator[Block]:
    if record := results.detail(PermutationImportance):
        yield from importance_blocks(record, results.study, results.label)


SECTION = SectionPlan("importance", 90, "What the model relies on", ("12e",), _importance)
