"""Does the model rank patients?"""

from collections.abc import Iterator

from ....results import Results
from ...answers.questions import ranking
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, Paragraph, Series
from ...parts.charts import model_series, series_of, skipped_points, time_axis
from ...parts.tables import measures_table
from ...parts.wording import at_horizon


def _prediction_axis(results: Results, horizon: float | None) -> Axis:
    is_risk = horizon in results.models[0].risk_at
    score = "Score (lower is worse)" if results.study.is_lower_worse() else "Score"
    return Axis(label="Predicted risk" if is_risk else score, percent=is_risk)


def _on_own_scale(results: Results, series: Series) -> Series:
    return series.model_copy(update={"x": [x and results.study.turned(x) for x in series.x]})


def _roc_chart(results: Results, horizon: float | None) -> list[Chart]:
    x, y = (
        Axis(label=label, range=(0, 1), percent=True) for label in ("False alarms (1 − specificity)", "Sensitivity")
    )
    series = model_series(results, "roc", horizon)
    chance = Series(label="Chance", x=[0, 1], y=[0, 1], colour=None)
    title = f"ROC curve{at_horizon(results, horizon)}"
    return [Chart(title=title, x=x, y=y, series=[chance, *series])] if series else []


def _distribution_chart(results: Results, horizon: float | None) -> list[Chart]:
    sides = (("controls", "Without the event", 0), ("cases", "With the event", 1))
    series = [
        _on_own_scale(results, series_of(curve, label, colour, kind="bars", limits=False))
        for name, label, colour in sides
        if (curve := results.curve(f"distribution_{name}", results.models[0].name, horizon))
    ]
    x, y = _prediction_axis(results, horizon), Axis(label="Share of the group", percent=True)
    title = f"Predictions by outcome{at_horizon(results, horizon)}"
    return [Chart(title=title, x=x, y=y, series=series)] if series else []


def ranking_charts(results: Results, horizon: float | None) -> list[Chart]:
    """What can be drawn for a score that is no risk: its ROC curve, and the observed risk in its bands."""
    charts = _roc_chart(results, horizon)
    if curve := results.curve("grouped_risk", results.models[0].name, horizon):
        top = min(1.05 * max(value or 0 for value in (*curve.y, *curve.upper)), 1) or 1
        x, y = _prediction_axis(results, horizon), Axis(label="Observed risk", percent=True, range=(0, top))
        series = [_on_own_scale(results, series_of(curve, None, kind="points"))]
        charts.append(Chart(title=f"Risk by band of score{at_horizon(results, horizon)}", x=x, y=y, series=series))
    return charts


def _discrimination(results: Results) -> Iterator[Block]:
    answer = ranking(results)
    yield Paragraph(text=f"{answer.question} {answer.answer}", style="answer")
    yield from measures_table(results, ("auc", "c_harrell", "c_uno"), "Discrimination")
    hidden = skipped_points(results)
    hidden += " Neighbouring bars are levelled for the same reason." if hidden else ""
    caption = "The further the ROC curve bows above the diagonal, and the less the two groups overlap, the better."
    for horizon in results.horizons:
        if charts := _roc_chart(results, horizon) + _distribution_chart(results, horizon):
            yield Figure(charts=charts, caption=caption + hidden)
    if series := model_series(results, "auc_over_time", None):
        chart = Chart(title="AUC over time", x=time_axis(results), y=Axis(label="AUC", rules=[0.5]), series=series)
        caption = "How well patients with the event by each time are told from the rest, with a 95% band."
        yield Figure(charts=[chart], caption=caption, compact=True)


SECTION = SectionPlan("discrimination", 30, "Discrimination", ("23a",), _discrimination)
