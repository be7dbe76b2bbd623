"""The measures that papers often lead with."""

from collections.abc import Iterator

from .....validation.comparison.agreement import CELLS, RATES
from ....analyses.measures.paper_measures import PaperMeasures
from ....metrics import METRICS
from ....results import Results
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, Paragraph, Series, Table
from ...parts.charts import series_of, time_axis
from ...parts.tables import measures_table
from ...parts.wording import at_horizon, model_name, percent, plain, shown, table_note

_CELL_NAMES = ("Event, flagged", "Event, missed", "No event, flagged", "No event, not flagged")


def _paper_measures(results: Results) -> Iterator[Block]:
    if (record := results.detail(PaperMeasures)) is None:
        return
    yield Paragraph(
        text="These are for setting beside published figures, not for deciding. Accuracy and F1 change with how common "
        "the event is. The Youden threshold was chosen on these patients, which flatters it, and it takes no account "
        "of what a missed event or a false alarm costs."
    )
    for horizon in results.horizons:
        yield from _thresholds(results, horizon)
    if record.threshold is not None:
        yield from _over_time(results, record.threshold)
    yield from measures_table(results, ("auc_mean", "brier_integrated"), "Averages over follow-up")


def _over_time(results: Results, threshold: float) -> Iterator[Figure]:
    model, horizon = results.models[0], results.horizons[0]
    curves = [results.curve(f"{metric}_over_time", model.name, horizon) for metric in (*RATES, "youden_threshold")]
    if (youden := curves.pop()) is None or len(youden.x) < 2:
        return
    is_risk, x = horizon in model.risk_at, time_axis(results)
    rates = [
        series_of(curve, METRICS[metric].label, place)
        for place, (metric, curve) in enumerate(zip(RATES, curves, strict=True))
        if curve
    ]
    label = f"{'Risk' if is_risk else 'Score'}{at_horizon(results, horizon)}"
    yield Figure(
        charts=[
            Chart(
                title=f"Flagging at {percent(threshold) if is_risk else f'{results.study.turned(threshold):.6g}'}",
                x=x,
                y=Axis(),
                series=rates,
            ),
            Chart(
                title="Youden threshold",
                x=x,
                y=Axis(label=label, percent=is_risk),
                series=[Series(x=[*youden.x], y=[y and results.study.turned(y) for y in youden.y])],
            ),
        ],
        caption="Patients are flagged once, and judged on the outcome by each time. Bands are 95% limits.",
    )


def _thresholds(results: Results, horizon: float | None) -> Iterator[Table]:
    model = results.models[0]
    youden = results.get("youden_threshold", model.name, horizon)
    chosen = [(threshold, "") for threshold in results.thresholds if horizon in model.risk_at]
    if youden and youden.value is not None:
        chosen.append((youden.value, "\nYouden"))
    rows, estimates = [], []
    for threshold, origin in chosen:
        cells, rates = ([results.get(m, model.name, horizon, at=threshold) for m in names] for names in (CELLS, RATES))
        label = f"{100 * threshold:.6g}%" if horizon in model.risk_at else f"{results.study.turned(threshold):.6g}"
        rows.append(
            [label + origin, *(shown("n", cell) for cell in cells)]
            + [shown(metric, rate, gap="\n") for metric, rate in zip(RATES, rates, strict=True)]
        )
        estimates += rates
    weighted = "" if results.kind == "binary" else "Counts are estimates that allow for lost patients. "
    if rows:
        yield Table(
            caption=f"Confusion matrix, accuracy and F1 of {model_name(results)}{at_horizon(results, horizon)}",
            columns=["Threshold", *_CELL_NAMES, *(METRICS[metric].label for metric in RATES)],
            rows=rows,
            widths=[1, 0.9, 0.9, 0.9, 0.9, 1.3, 1.3, 1.3],
            note=weighted + table_note(RATES, estimates),
        )


def _methods(results: Results) -> dict[str, str]:
    record = results.detail(PaperMeasures)
    how = {"auc_mean": "weighted by the events between them", "brier_integrated": "by the trapezium rule"}
    sentences = [
        f"{METRICS[span.metric].label}: over {len(span.times)} times from {plain(span.times[0])} to "
        f"{plain(span.times[-1])} {results.study.time_unit}, {how[span.metric]}."
        for span in (record.spans if record else [])
        if len(span.times) > 1
    ]
    return {"Averages over follow-up": " ".join(sentences)} if sentences else {}


SECTION = SectionPlan("paper_measures", 105, "Measures for comparison with papers", ("23a",), _paper_measures, _methods)
