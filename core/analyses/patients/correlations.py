"""Spearman correlations between the characteristics that have an order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ....data.columns import kind_of, levels_of
from ...results import Results
from ...run import Run
from ..analysis import Analysis
from .characteristics import described_columns

MOST_COLUMNS = 24
MOST_ROWS = 50_000
FEWEST_PAIRS = 20


@dataclass(frozen=True)
class Correlations:
    """`high_levels` names, for each two-level category, the level that counts as the higher."""

    columns: list[str]
    high_levels: dict[str, str]
    spearman: list[list[float | None]]
    sampled_rows: int | None
    left_out: int


def _correlations(run: Run, results: Results) -> Correlations | None:
    """Each pair uses the rows that have both values."""
    if not run.study.correlations:
        return None
    rows = np.sort(np.random.default_rng(run.study.seed).permutation(run.cohort.rows)[:MOST_ROWS])
    columns, high_levels = {}, {}
    for name, is_category in described_columns(run).items():
        column = run.cohort.column(name).iloc[rows]
        if column.nunique() < 2 or (is_category and run.privacy.is_small(*column.value_counts())):
            continue
        if kind_of(column) == "number" and name not in run.study.categorical:
            columns[name] = column.to_numpy()
        elif column.nunique() == 2:
            codes, levels = levels_of(column)
            columns[name], high_levels[name] = np.where(codes < 0, np.nan, codes), levels[1]
    names = list(columns)[:MOST_COLUMNS]
    frame = pd.DataFrame({name: columns[name] for name in names})
    grid = frame.corr("spearman", max(FEWEST_PAIRS, run.privacy.min_cell)).to_numpy().round(2).tolist()
    return Correlations(
        names,
        {name: level for name, level in high_levels.items() if name in names},
        [[None if np.isnan(value) else value for value in row] for row in grid],
        len(rows) if len(rows) < run.cohort.rows else None,
        len(columns) - len(names),
    )


ANALYSIS = Analysis("correlations", 27, "Correlating characteristics", _correlations)
