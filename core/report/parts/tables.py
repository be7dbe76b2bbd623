"""Tables of measures: for each model, for each version of an analysis, and for a re-run."""

from collections.abc import Sequence

from ....validation.estimate import Estimate
from ...assumptions.headline import HEADLINE_METRICS
from ...balance.reruns import Rerun
from ...metrics import METRICS
from ...results import Results
from ..document import Table
from .wording import at_horizon, measure_label, model_name, percent, reasons, shown, table_note

MOST_ACROSS = 4
_RERUN_ROWS = ("n", "events", "observed_risk", "expected_risk", "oe_ratio", "calibration_slope", "auc", "brier")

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
        heads = [model_name(results, name) for name in names] if names[1:] else ["Estimate (95% limits)"]
        headed = by_threshold or len(cases) > 1
        blocks = [(_heading(results, case) if headed else "", [(name, case) for name in names]) for case in cases]
    rows, estimates, explained = [], [], set()
    # Beside one column of values there is room for a column of meanings; otherwise they go under the labels.
    gap, has_room = "\n" if len(heads) > 3 else " ", len(heads) == 1
    for heading, columns in blocks:
        found = {metric: [results.get(metric, name, h, at=at) for name, (h, at) in columns] for metric in metrics}
        found = {metric: cells for metric, cells in found.items() if any(cells)}
        rows += [[heading]] if found and heading else []
        for metric, cells in found.items():
            label, meaning = METRICS[metric].label, "" if metric in explained else METRICS[metric].meaning
            values = [shown(metric, cell, gap=gap) for cell in cells]
            rows.append([label, *values, meaning] if has_room else [f"{label}\n{meaning}".strip(), *values])
            estimates += cells
            explained.add(metric)
    table = Table(
        caption=caption,
        columns=["Measure", *heads, "What it means"] if has_room else ["Measure (95% limits)", *heads],
        rows=rows,
        widths=[0.9, 1.15, 2.95] if has_room else [1.5 if len(heads) == 3 else 2.2, *[1.0] * len(heads)],
        prose=[2] * has_room,
        note=reasons(estimates),
    )
    return [table] if rows else []


def _heading(results: Results, case: Case) -> str:
    horizon, at = case
    return f"{'' if at is None else f'threshold {percent(at)}'}{at_horizon(results, horizon)}".strip().capitalize()


def side_by_side(
    results: Results,
    horizon: float | None,
    caption: str,
    rows: Sequence[tuple[str, dict[str, Estimate]]],
    counts: Sequence[str] = (),
) -> Table:
    """A row for each version of an analysis or a model, with its headline measures at the leading threshold.
    `counts` are further metrics to put first."""
    metrics = [metric for metric in (*counts, *HEADLINE_METRICS) if any(metric in found for _, found in rows)]
    at = {"net_benefit": f" at {percent(results.thresholds[0])}"}
    return Table(
        caption=f"{caption}{at_horizon(results, horizon)} (95% limits)",
        columns=["", *(measure_label(results, metric) + at.get(metric, "") for metric in metrics)],
        rows=[[name, *(shown(metric, found.get(metric), gap="\n") for metric in metrics)] for name, found in rows],
        widths=[1.7, *(0.75 if metric in counts else 1.15 for metric in metrics)],
        note=table_note(metrics, [found.get(metric) for _, found in rows for metric in metrics]),
    )


def rerun_table(results: Results, reruns: Sequence[Rerun], caption: str, heads: tuple[str, str], note: str) -> Table:
    """The model under review in the primary analysis and in a re-run."""
    model, threshold = results.models[0].name, results.thresholds[0]
    again = {(r.metric, r.horizon, r.at): r.estimate for r in reruns if r.model in (None, model)}
    rows, estimates = [], []
    for horizon in results.horizons:
        if len(results.horizons) > 1:
            rows.append([at_horizon(results, horizon).strip().capitalize()])
        for metric, at in (*((metric, None) for metric in _RERUN_ROWS), ("net_benefit", threshold)):
            if found := again.get((metric, horizon, at)):
                label = measure_label(results, metric) + (f" at {percent(at)}" if at else "")
                rows.append([label, shown(metric, results.get(metric, model, horizon, at=at)), shown(metric, found)])
                estimates.append(found)
    columns = ["Measure (95% limits)", *heads]
    listed = [metric for metric in (*_RERUN_ROWS, "net_benefit") if any(metric == key[0] for key in again)]
    return Table(caption=caption, columns=columns, rows=rows, note=f"{note} {table_note(listed, estimates)}".strip())
