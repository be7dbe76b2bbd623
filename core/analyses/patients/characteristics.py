"""Which columns describe patients, and the baseline table."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ....data.columns import count_levels, kind_of, levels_of, numbers_of
from ....data.roles import looks_like_identifier
from ....validation.tasks import map_here
from ...balance.tables import RARE_LEVELS
from ...privacy import Count, Privacy
from ...results import Results
from ...run import Run, once_per_run
from ..analysis import Analysis

MOST_CHARACTERISTICS = 150
MOST_LEVELS = 30


@dataclass(frozen=True)
class Characteristic:
    """A number has `summary` (mean, SD and the three quartiles); a category has `levels`."""

    column: str
    missing: Count
    summary: list[float] = field(default_factory=list)
    levels: dict[str, Count] = field(default_factory=dict)


@dataclass(frozen=True)
class Baseline:
    characteristics: list[Characteristic]


@once_per_run
def described_columns(run: Run) -> dict[str, bool]:
    """Each column that describes patients, and whether it is a category. The study's own come first.

    Identifiers, dates and free text are left out: a summary of them could name a patient.
    """
    cohort, study = run.preparation.cohort, run.study
    inputs = {name: variable for candidate in run.candidates for name, variable in candidate.model.inputs.items()}
    chosen = [*inputs, *study.groupings(), *study.categorical]
    described: dict[str, bool] = {}
    for name in dict.fromkeys([*chosen, *cohort.kinds]):
        if len(described) == MOST_CHARACTERISTICS:
            break
        if name in (study.id, study.event, study.time, study.weight) or cohort.kinds[name] == "date":
            continue
        column = cohort.column(name)
        if name not in chosen and looks_like_identifier(name, column):
            continue
        declared = name in (*study.categorical, *study.groupings()) or (name in inputs and bool(inputs[name].levels))
        # A glance at the first rows spares counting every value of a plainly continuous column.
        is_category = declared or kind_of(column) == "category"
        levels = count_levels(column) if is_category or column.iloc[:1000].nunique() <= 2 else len(column) + 2
        if not is_category and levels > 2:
            described[name] = False
        elif 0 < levels <= (cohort.rows if name in chosen else min(MOST_LEVELS, max(cohort.rows // 2, 2))):
            described[name] = True
    return described


def rows_per_patient(run: Run) -> float:
    return len(run.outcome) / len(np.unique(run.outcome.patient)) if run.study.repeated_rows == "all" else 1.0


def describe(column: pd.Series, is_category: bool, privacy: Privacy, order: Sequence[str] = ()) -> Characteristic:
    """`order` is the order in which a model lists the levels."""
    name = str(column.name)
    if not is_category:
        values = numbers_of(column)
        values = values[~np.isnan(values)]
        missing = privacy.parts([len(column) - len(values), len(values)])[0]
        if len(values) < max(privacy.min_cell, 2):
            return Characteristic(name, missing)
        summary = [values.mean(), values.std(ddof=1), *np.quantile(values, [0.25, 0.5, 0.75])]
        return Characteristic(name, missing, summary=[float(f"{number:.4g}") for number in summary])
    codes, levels = levels_of(column)
    missing, *counts = np.bincount(codes + 1, minlength=len(levels) + 1).tolist()
    places = {level: place for place, level in enumerate(order)}
    tally = dict(sorted(zip(levels, counts, strict=True), key=lambda item: places.get(item[0], len(places))))
    if len(rare := [level for level, count in tally.items() if privacy.is_small(count)]) > 1:
        tally[RARE_LEVELS] = sum([tally.pop(level) for level in rare])
    *shown, unknown = privacy.parts([*tally.values(), missing])
    return Characteristic(name, unknown, levels=dict(zip(tally, shown, strict=True)))


def _baseline(run: Run, results: Results) -> Baseline:
    columns, cohort = described_columns(run), run.cohort
    orders = {name: variable.levels for name, variable in run.candidates[0].model.inputs.items()}

    def one(name: str) -> Characteristic:
        return describe(cohort.column(name), columns[name], run.privacy, orders.get(name, ()))

    return Baseline(map_here(one, list(columns)))


ANALYSIS = Analysis("baseline", 25, "Describing the cohort", _baseline)
