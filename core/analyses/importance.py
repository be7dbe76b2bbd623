"""Which inputs the model under review relies on, and when."""

from dataclasses import dataclass

import numpy as np

from ...models.importance import Importance, permutation_importance
from ..results import Results
from ..run import Run
from .analysis import Analysis
from .publishing import outcome_counts

MOST_ROWS = 10_000
MOST_TIMES = 10


@dataclass(frozen=True)
class PermutationImportance:
    rows: int
    importances: list[Importance]


def _times(run: Run) -> list[float | None]:
    """The horizons and earlier times: the model's own where it has some, since a baseline is never interpolated."""
    horizons, unit, candidate = run.study.horizon_times(), run.study.time_unit, run.candidates[0]
    if not horizons or unit is None:
        return [None]
    grid = np.linspace(0, max(horizons), MOST_TIMES + 1)[1:]
    own = np.array([time.to(unit) for time in candidate.model.times if candidate.has_risk(time)])
    own = own[own < max(horizons)]
    earlier = own[np.abs(own[:, None] - grid).argmin(axis=0)] if len(own) > 1 else grid
    distinct = [float(time) for time in earlier if not np.isclose(time, horizons, rtol=1e-3).any()]
    return [*sorted({*distinct, *horizons})]


def _importance(run: Run, results: Results) -> PermutationImportance | None:
    candidate, inputs = run.candidates[0], run.inputs[0]
    times = [time for time in _times(run) if min(outcome_counts(run, time)) >= max(run.privacy.min_cell, 2)]
    if not candidate.model.recomputable or not times or inputs.columns.empty:
        return None
    rows = np.sort(np.random.default_rng(run.study.seed).permutation(len(inputs))[:MOST_ROWS])
    durations = [None if time is None else run.study.duration(time) for time in times]
    found = permutation_importance(
        lambda frame: candidate.predict(frame, durations),
        inputs.iloc[rows],
        run.outcome.take(rows),
        times,
        is_risk=[candidate.has_risk(duration) for duration in durations],
        seed=run.study.seed,
    )
    return PermutationImportance(len(rows), found)


ANALYSIS = Analysis("importance", 60, "Shuffling the model's inputs", _importance)
