"""Aggregates of an explanation: all that a report or an export may hold."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.columns import levels_of
from ...data.durations import TimeUnit
from ...models.explanation.explain import Method
from ...validation.arrays import Floats, Ints
from ...validation.curves import quantile_bins
from ..prediction.labels import input_label, label_with_unit
from ..privacy import Privacy
from .sample import Explained

MOST_DEPENDENCES, MOST_POINTS, MOST_GROUPS = 6, 10, 6


@dataclass(frozen=True)
class Dependence:
    """The mean contribution at the horizon for each level, or for groups of patients with similar values."""

    label: str
    levels: list[str]
    values: list[float]
    contributions: list[float]


@dataclass(frozen=True)
class GroupImportance:
    """`importance` follows the summary's variables, and is None for a group too small to show."""

    level: str
    importance: list[float] | None


@dataclass(frozen=True)
class ExplanationSummary:
    """`importance` is the mean absolute contribution, variables (most important first) by times. `lead` is the
    horizon's place among the times, and `largest_error` the largest standard error of a sampled contribution."""

    model: str
    scale: str
    method: Method
    rows: int
    background_rows: int
    time_unit: TimeUnit | None
    times: list[float | None]
    lead: int
    baseline: float
    variables: list[str]
    labels: list[str]
    importance: list[list[float]]
    dependences: list[Dependence]
    groups: dict[str, list[GroupImportance]]
    largest_error: float | None


def summarise(
    explained: Explained, groupings: Mapping[str, pd.Series], privacy: Privacy, patient: Ints | None = None
) -> ExplanationSummary | None:
    """`groupings` and `patient` have an entry for each row that was offered. None for too few patients."""
    found, ranking, model = explained.explanation, explained.ranking, explained.model
    patient = explained.rows if patient is None else patient[explained.rows]
    if _too_few(patient, privacy):
        return None
    horizon, names = found.times[explained.lead], [found.variables[place] for place in ranking]
    sizes = np.abs(explained.at_horizon[:, ranking])
    return ExplanationSummary(
        model=model.title or model.name,
        scale=found.scale,
        method=found.method,
        rows=len(explained.rows),
        background_rows=len(explained.background),
        time_unit=horizon.unit if horizon else None,
        times=[time.to(horizon.unit) if time and horizon else None for time in found.times],
        lead=explained.lead,
        baseline=_rounded(found.baseline)[explained.lead],
        variables=names,
        labels=[input_label(model, name) for name in names],
        importance=[_rounded(row) for row in found.importance[ranking]],
        dependences=[
            curve
            for place in ranking[:MOST_DEPENDENCES]
            if len((curve := _dependence(explained, place, patient, privacy)).values) > 1
        ],
        groups={
            label: _by_group(column.iloc[explained.rows], sizes, patient, privacy)
            for label, column in groupings.items()
        },
        largest_error=None if found.standard_errors is None else float(f"{found.standard_errors.max():.2g}"),
    )


def _too_few(patient: Ints, privacy: Privacy) -> bool:
    return privacy.is_small(len(np.unique(patient)))


def _rounded(values: Floats) -> list[float]:
    """Three figures: too coarse for a hidden group's mean to be had by subtraction from the whole."""
    return [float(f"{value:.3g}") for value in values.round(9)]


def _dependence(explained: Explained, place: int, patient: Ints, privacy: Privacy) -> Dependence:
    name = explained.explanation.variables[place]
    column, levels = explained.inputs[name], explained.model.inputs[name].levels
    known = np.flatnonzero(column.notna())
    values = (column.cat.codes if levels else column).to_numpy(dtype=float)[known]
    few = len(np.unique(values)) <= MOST_POINTS
    points = int(np.clip(len(known) // max(2 * privacy.min_cell, 10), 1, MOST_POINTS))
    bins = np.unique(values, return_inverse=True)[1] if levels or few else quantile_bins(values, points)
    shown = [bins == number for number in np.unique(bins) if not _too_few(patient[known[bins == number]], privacy)]
    middles = np.array([values[rows].mean() for rows in shown])
    return Dependence(
        label_with_unit(explained.model, name),
        [levels[round(code)] for code in middles] if levels else [],
        _rounded(middles),
        _rounded(np.array([explained.at_horizon[known[rows], place].mean() for rows in shown])),
    )


def _by_group(column: pd.Series, sizes: Floats, patient: Ints, privacy: Privacy) -> list[GroupImportance]:
    """The largest groups, in their natural order. A lone hidden group takes the next smallest with it."""
    codes, levels = levels_of(column)
    counts = [len(np.unique(patient[codes == code])) for code in range(len(levels))]
    parts = privacy.parts([*counts, len(np.unique(patient[codes < 0]))])
    largest = sorted(np.argsort(counts, kind="stable")[::-1][:MOST_GROUPS].tolist())
    return [
        GroupImportance(levels[code], _rounded(sizes[codes == code].mean(axis=0)) if parts[code].exact else None)
        for code in largest
        if not privacy.is_small(counts[code])
    ]
