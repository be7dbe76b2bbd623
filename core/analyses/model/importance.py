"""Which inputs the model under review relies on, and when."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ....data.durations import Duration
from ....models.importance import Importance, permutation_importance
from ....validation.pooling import pool_estimates
from ...explanations.sample import times_up_to
from ...run import Run
from ..analysis import Analysis
from ..publishing import outcome_counts

MOST_ROWS, FEWEST_ROWS = 10_000, 2_000
# Rows are fewer for a wide model or imputed inputs, so that rows x inputs x imputations stays near this.
WORK = 100_000
MOST_INPUTS = 200
MOST_TIMES = 10
MOST_IMPUTATIONS = 5


@dataclass(frozen=True)
class PermutationImportance:
    """`reason` says why there are no `importances`."""

    rows: int
    importances: list[Importance]
    reason: str | None = None


def _times(run: Run) -> list[float | None]:
    """The horizons and earlier times. A model with one risk still ranks at any time."""
    horizons, unit, candidate = run.study.horizon_times(), run.study.time_unit, run.candidates[0]
    if not horizons or unit is None:
        return [None]
    own = [Duration(time, unit) for time in horizons]
    found = times_up_to(candidate.model, own, MOST_TIMES, anywhere=bool(candidate.only_at or not candidate.model.times))
    return [time.amount for time in found]


def importance_of(run: Run) -> PermutationImportance | None:
    """None for stored predictions, and where there are too few events to publish."""
    candidate = run.candidates[0]
    if not candidate.model.recomputable or not candidate.model.inputs:
        return None
    if len(candidate.model.inputs) > MOST_INPUTS:
        reason = f"Permutation importance was not computed, because the model has over {MOST_INPUTS} inputs."
        return PermutationImportance(0, [], reason)
    times = [time for time in _times(run) if min(outcome_counts(run, time)) >= max(run.privacy.min_cell, 2)]
    if not times:
        return None
    imputations = run.imputations[:MOST_IMPUTATIONS]
    most = int(np.clip(WORK // (len(candidate.model.inputs) * len(imputations)), FEWEST_ROWS, MOST_ROWS))
    rows = np.sort(np.random.default_rng(run.study.seed).permutation(len(run.outcome))[:most])
    durations = [None if time is None else run.study.duration(time) for time in times]
    by_imputation = [
        permutation_importance(
            partial(candidate.predict, times=durations),
            completed.inputs[0].iloc[rows],
            run.outcome.take(rows),
            times,
            is_risk=[candidate.has_risk(duration) for duration in durations],
            seed=run.study.seed,
        )
        for completed in imputations
    ]
    return PermutationImportance(len(rows), [_pooled(found) for found in zip(*by_imputation, strict=True)])


def _pooled(found: tuple[Importance, ...]) -> Importance:
    brier, auc = (pool_estimates([getattr(one, name) for one in found]) for name in ("brier_rise", "auc_fall"))
    return replace(found[0], brier_rise=brier, auc_fall=auc)


ANALYSIS = Analysis("importance", 60, "Shuffling the model's inputs", lambda run, _: importance_of(run))
