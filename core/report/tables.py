"""The table that most sections share: measures down the side, one column per model."""

from collections.abc import Sequence

from ..metrics import METRICS
from ..results import Results
from .document import Table
from .wording import at_horizon, model_name, percent, reasons, shown


def measures_table(
    results: Results, metrics: Sequence[str], caption: str, *, by_threshold: bool = False
) -> list[Table]:
    """One block of rows for each horizon and, if asked, threshold. Empty when no model has any of the measures."""
    names = [model.name for model in results.models]
    rows, estimates, explained = [], [], set()
    for horizon in results.horizons:
        for at in results.thresholds if by_threshold else [None]:
            found = {metric: [results.get(metric, name, horizon, at=at) for name in names] for metric in metrics}
            found = {metric: cells for metric, cells in found.items() if any(cells)}
            heading = f"{'' if at is None else f'Threshold {percent(at)}'}{at_horizon(results, horizon)}".strip()
            if found and (at is not None or len(results.horizons) > 1):
                rows.append([heading[0].upper() + heading[1:]])
            for metric, cells in found.items():
                label = METRICS[metric].label + ("" if metric in explained else f"\n{METRICS[metric].meaning}")
                rows.append([label, *(shown(metric, cell) for cell in cells)])
                estimates += cells
                explained.add(metric)
    widths = [2.2 if len(names) < 3 else 1.5, *[1.0] * len(names)]
    columns = ["Measure (95% limits)", *(model_name(results, name) for name in names)]
    table = Table(caption=caption, columns=columns, rows=rows, widths=widths, note=reasons(estimates))
    return [table] if rows else []
