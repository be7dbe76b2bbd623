"""Predictors as a regression takes them, with levels merged until each has enough events to be fitted and shown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...data.columns import kind_of, label, levels_of, numbers_of
from ...data.errors import InputError
from ...validation.arrays import Flags, Floats, Ints
from ..intake.design import require_column
from ..run import Run
from ..study.assumptions import MOST_PREDICTORS

MOST_ORDINAL_VALUES = 7
MOST_LEVELS = 30
FEWEST_IN_LEVEL = 5


@dataclass(frozen=True)
class Predictor:
    """`codes` number the `levels` of a category or an ordinal. `values` are NaN for a category."""

    name: str
    kind: Literal["continuous", "ordinal", "category"]
    values: Floats
    codes: Ints
    levels: list[str]

    def columns(self) -> Floats:
        """A number as a straight line; a category as an indicator for each level but the first."""
        if self.kind == "category":
            return 1.0 * (self.codes[:, None] == np.arange(1, len(self.levels)))
        return self.values[:, None]

    def unit(self) -> float:
        """A round step for its ratio: the power of ten below its standard deviation."""
        return 10.0 ** math.floor(math.log10(self.values.std())) if self.kind == "continuous" else 1.0


def fewest_in_level(run: Run) -> int:
    return max(run.privacy.min_cell, FEWEST_IN_LEVEL)


def well_filled(codes: Ints, case: Flags, fewest: int, size: int = 0) -> Flags:
    """For each level, whether it has enough rows both with and without the event."""
    events, rows = np.bincount(codes, case, size), np.bincount(codes, minlength=size)
    return np.minimum(events, rows - events) >= fewest


def chosen_columns(run: Run, names: Sequence[str], option: str) -> dict[str, pd.Series]:
    """The named columns of the analysed rows, numbers that are codes being made categories."""
    study, columns = run.study, {}
    for name in dict.fromkeys(names):
        require_column(run.cohort, name, option)
        if name in (study.id, study.event, study.time, study.last_event_free) or run.cohort.kinds[name] == "date":
            raise InputError(f"{option} names '{name}', an id, a date or the outcome. Use what is known at the start.")
        column = run.cohort.column(name)
        columns[name] = column.astype("category") if name in study.categorical else column
        if kind_of(columns[name]) == "category" and (levels := column.nunique()) > MOST_LEVELS:
            raise InputError(
                f"{option} names '{name}', which has {levels:,} categories; at most {MOST_LEVELS} are allowed. If it "
                "holds numbers, remove the text among them."
            )
    return columns


def tested_columns(run: Run) -> dict[str, pd.Series]:
    """The study's predictors or else, if they are few enough, the inputs of the model under review. An input is
    read as the model reads it."""
    model, recorded = run.candidates[0].model, run.recorded_inputs[0]
    inputs = model.inputs if model.recomputable else {}
    names = run.study.predictors or (list(inputs) if len(inputs) <= MOST_PREDICTORS else [])
    columns = chosen_columns(run, [name for name in names if name not in inputs], "--predictor")
    for name in set(names) & set(inputs):
        columns[name] = recorded[name].astype("category") if name in run.study.categorical else recorded[name]
        if inputs[name].levels:
            columns[name] = columns[name].cat.as_ordered()
    return {name: columns[name] for name in names}


def predictor_of(name: str, column: pd.Series, case: Flags, fewest: int) -> Predictor | None:
    """For a column without gaps. None when it leaves fewer than two levels with enough events."""
    is_number = kind_of(column) == "number"
    if is_number and column.nunique() > MOST_ORDINAL_VALUES:
        return Predictor(name, "continuous", numbers_of(column), np.empty(0, np.int64), [])
    codes, levels = levels_of(column)
    if not is_number and column.cat.ordered:
        codes, levels = _in_declared_order(column, codes, levels)
    codes, levels = (_neighbours_merged if is_number else _rare_merged)(codes, levels, case, fewest)
    if len(levels) < 2:
        return None
    if is_number and len(levels) > 2:
        means = np.bincount(codes, numbers_of(column)) / np.bincount(codes)
        return Predictor(name, "ordinal", means[codes], codes, levels)
    return Predictor(name, "category", np.full(len(codes), np.nan), codes, levels)


def _in_declared_order(column: pd.Series, codes: Ints, levels: list[str]) -> tuple[Ints, list[str]]:
    """A model's input lists its levels from its own reference on."""
    declared = [level for level in map(label, column.cat.categories) if level in levels]
    return np.array([declared.index(level) for level in levels])[codes], declared


def _neighbours_merged(codes: Ints, levels: list[str], case: Flags, fewest: int) -> tuple[Ints, list[str]]:
    runs = [[level] for level in levels]
    while len(runs) > 1 and not (enough := well_filled(codes, case, fewest)).all():
        upper = max(int(enough.argmin()), 1)
        runs[upper - 1 : upper + 1] = [runs[upper - 1] + runs[upper]]
        codes = codes - (codes >= upper)
    return codes, [run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs]


def _rare_merged(codes: Ints, levels: list[str], case: Flags, fewest: int) -> tuple[Ints, list[str]]:
    """Rare levels form one of their own or, if that too is rare, join the first."""
    enough = well_filled(codes, case, fewest)
    if enough.all() or not enough.any():
        return codes, levels if enough.any() else []
    kept = [level for level, stays in zip(levels, enough, strict=True) if stays]
    codes = np.where(enough, np.cumsum(enough) - 1, len(kept))[codes]
    if well_filled(codes, case, fewest).all():
        return codes, [*kept, "rarer levels"]
    return codes % len(kept), [f"{kept[0]} and rarer levels", *kept[1:]]
