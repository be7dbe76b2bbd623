"""A table with a row for each version of an analysis or a model, and its headline measures across."""

from collections.abc import Sequence

from ....validation.estimate import Estimate
from ...assumptions.headline import HEADLINE_METRICS
from ...metrics import METRICS
from ...results import Results
from ..document import Table
from .wording import at_horizon, percent, reasons, shown


def side_by_side(
    results: Results,
    horizon: float | None,
    caption: str,
    rows: Sequence[tuple[str, dict[str, Estimate]]],
    counts: Sequence[str] = (),
) -> Table:
    """At the leading threshold. `counts` are further metrics to put first."""
    metrics = [metric for metric in (*counts, *HEADLINE_METRICS) if any(metric in found for _, found in rows)]
    at = {"net_benefit": f" at {percent(results.thresholds[0])}"}
    return Table(
        caption=f"{caption}{at_horizon(results, horizon)} (95% limits)",
        columns=["", *(METRICS[metric].label + at.get(metric, "") for metric in metrics)],
        rows=[[name, *(shown(metric, found.get(metric), gap="\n") for metric in metrics)] for name, found in rows],
        widths=[1.7, *(0.75 if metric in counts else 1.15 for metric in metrics)],
        note=reasons([found.get(metric) for _, found in rows for metric in metrics]),
    )
