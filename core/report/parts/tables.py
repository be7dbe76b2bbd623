"""The table that most sections share: measures down the side, one column per model."""

from collections.abc import Sequence

from ...metrics import METRICS
from ...results import Results
from ..document import Table
from .wording import at_horizon, model_name, percent, reasons, shown

MOST_ACROSS = 4

Case = tuple[float | None, float | None]
"""A horizon and a threshold."""


def measures_table(
    results: Results, metrics: Sequence[str], caption: str, *, by_threshold: bool = False
) -> list[Table]:
    """One block of rows for each horizon and, if asked, threshold; for a lone model they stand side by side where they
    fit. Empty when no model has any of the measures."""
    names = [model.name for model in results.models]
    cases: list[Case] = [(h, at) for h in results.horizons for at in (results.thresholds if by_threshold else [None])]
    if len(names) == 1 and 1 < len(cases) <= MOST_ACROSS:
        heads = [_heading(results, case) for case in cases]
        blocks = [("", [(names[0], case) for case in cases])]
    else:
        heads, headed = [model_name(results, name) for name in names], by_threshold or len(cases) > 1
        blocks = [(_heading(results, case) if headed else "", [(name, case) for name in names]) for case in cases]
    rows, estimates, explained = [], [], set()
    gap = "\n" if len(heads) > 3 else " "
    for heading, columns in blocks:
        found = {metric: [results.get(metric, name, h, at=at) for name, (h, at) in columns] for metric in metrics}
        found = {metric: cells for metric, cells in found.items() if any(cells)}
        rows += [[heading]] if found and heading else []
        for metric, cells in found.items():
            label = METRICS[metric].label + ("" if metric in explained else f"\n{METRICS[metric].meaning}")
            rows.append([label, *(shown(metric, cell, gap=gap) for cell in cells)])
            estimates += cells
            explained.add(metric)
    table = Table(
        caption=caption,
        columns=["Measure (95% limits)", *heads],
        rows=rows,
        widths=[1.5 if len(heads) == 3 else 2.2, *[1.0] * len(heads)],
        note=reasons(estimates),
    )
    return [table] if rows else []


def _heading(results: Results, case: Case) -> str:
    horizon, at = case
    return f"{'' if at is None else f'threshold {percent(at)}'}{at_horizon(results, horizon)}".strip().capitalize()
