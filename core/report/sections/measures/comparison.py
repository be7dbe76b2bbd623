"""The model under review against each of the others, on the same patients."""

from collections.abc import Iterator

from ....metrics import METRICS
from ....results import Results
from ...answers.questions import comparison
from ...building import SectionPlan
from ...document import Axis, Block, Chart, Figure, Paragraph, Table
from ...parts.charts import series_of, time_axis
from ...parts.wording import at_horizon, model_name, percent, reasons, shown


def _comparison(results: Results) -> Iterator[Block]:
    reviewed, *others = (model.name for model in results.models)
    if not others:
        return
    pairs = [f"{reviewed}-{other}" for other in others]
    paired = [address for address in results.values if address.model in pairs and address.metric in METRICS]
    rows, estimates, gap = [], [], "\n" if len(others) > 3 else " "
    for metric, horizon, at in dict.fromkeys((a.metric, a.horizon, a.at) for a in paired):
        cells = [results.get(metric, pair, horizon, at=at) for pair in pairs]
        label = METRICS[metric].label + (at_horizon(results, horizon) if len(results.horizons) > 1 else "")
        label += f", threshold {percent(at)}" if isinstance(at, float) else ""
        rows.append([label, *(shown(metric, cell, signed=True, gap=gap) for cell in cells)])
        estimates += cells
    yield Paragraph(text=comparison(results).answer, style="answer")
    yield Table(
        caption="The model under review minus each comparator, on the same patients",
        columns=["Difference (95% limits)", *(model_name(results, other) for other in others)],
        rows=rows,
        note="Above zero favours the model under review, except for the Brier score and mean error, where lower is "
        f"better. {reasons(estimates)}".strip(),
    )
    curves = [results.curve("auc_over_time", pair, None) for pair in pairs]
    if series := [
        series_of(curve, f"Against {model_name(results, other)}", place, limits=len(others) < 3)
        for place, (other, curve) in enumerate(zip(others, curves, strict=True), start=1)
        if curve
    ]:
        y = Axis(label="Difference in AUC", rules=[0])
        chart = Chart(title="Difference in AUC over time", x=time_axis(results), y=y, series=series)
        bands = " Bands are 95% limits." if len(others) < 3 else ""
        yield Figure(
            charts=[chart],
            caption=f"The difference in AUC over time. Above zero, the model under review ranks better.{bands}",
            compact=True,
        )


SECTION = SectionPlan("comparison", 60, "Comparison of models", ("23a",), _comparison)
