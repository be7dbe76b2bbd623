"""The model under review against each of the others, on the same patients."""

from collections.abc import Iterator

from ...metrics import METRICS
from ...results import Results
from ..building import SectionPlan
from ..document import Block, Paragraph, Table
from ..questions import comparison
from ..wording import at_horizon, percent, reasons, shown


def _comparison(results: Results) -> Iterator[Block]:
    reviewed, *others = (model.name for model in results.models)
    if not others:
        return
    pairs = [f"{reviewed}-{other}" for other in others]
    rows, estimates = [], []
    for metric, horizon, at in dict.fromkeys((a.metric, a.horizon, a.at) for a in results.values if a.model in pairs):
        cells = [results.get(metric, pair, horizon, at=at) for pair in pairs]
        label = METRICS[metric].label + (at_horizon(results, horizon) if len(results.horizons) > 1 else "")
        label += f", threshold {percent(at)}" if isinstance(at, float) else ""
        rows.append([label, *(shown(metric, cell, signed=True) for cell in cells)])
        estimates += cells
    yield Paragraph(text=comparison(results).answer, style="answer")
    yield Table(
        caption=f"Paired differences: {reviewed} minus each comparator",
        columns=["Difference (95% limits)", *others],
        rows=rows,
        note=f"Above zero favours {reviewed}, except for the Brier score and mean error, where lower is better. "
        f"{reasons(estimates)}",
    )


SECTION = SectionPlan("comparison", 60, "Comparison of models", ("23a",), _comparison)
