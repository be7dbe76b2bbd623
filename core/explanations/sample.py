"""Chooses the patients and times to explain. What this gives is patient-level, and never enters a report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.durations import Duration
from ...data.errors import InputError
from ...models.explanation.explain import Explanation, affordable_rows, explain, require_times
from ...models.model import Model
from ...validation.arrays import Floats, Ints

MOST_EXPLAINED, FEWEST_EXPLAINED, MOST_TIMES = 1_000, 100, 20
BACKGROUND_ROWS, SMALL_BACKGROUND_ROWS = 100, 30
_SCORED_ROWS = 20_000
# The exact method for sums costs the square of the width; this keeps a wide model to a few seconds.
_WIDTH_SQUARED_BY_ROWS = 1_000_000


@dataclass(frozen=True)
class Explained:
    """`rows` are the places of `inputs` among the rows that were offered. `lead` is the first horizon's place among
    the explanation's times."""

    model: Model
    explanation: Explanation
    rows: Ints
    inputs: pd.DataFrame
    background: pd.DataFrame
    lead: int

    @property
    def at_horizon(self) -> Floats:
        """Rows by variables."""
        return self.explanation.values[:, :, self.lead]

    @property
    def ranking(self) -> list[int]:
        """The variables' places, the most important at the horizon first."""
        return np.argsort(-np.abs(self.at_horizon).mean(axis=0), kind="stable").tolist()


def times_up_to(
    model: Model, horizons: Sequence[Duration], most: int = MOST_TIMES, *, anywhere: bool = False
) -> list[Duration]:
    """The horizons and earlier times, in order and in the first horizon's unit. Unless any will do, they are the
    model's own where it has only some, since a baseline is never interpolated."""
    unit = horizons[0].unit
    end = max(horizon.to(unit) for horizon in horizons)
    grid = np.linspace(0, end, most + 1)[1:]
    if not (model.continuous or anywhere):
        own = np.array([amount for time in model.times if (amount := time.to(unit)) < end])
        grid = own[np.abs(own[:, None] - grid).argmin(axis=0)] if len(own) else own
    earlier = [Duration(float(amount), unit) for amount in np.unique(grid)]
    return sorted([*horizons, *(t for t in earlier if not any(map(t.matches, horizons)))], key=lambda t: t.to(unit))


def explained_times(model: Model, horizons: Sequence[Duration]) -> tuple[list[Duration | None], int]:
    """The times, and the place of the first horizon that the model has a risk for (by default, its last time)."""
    if not model.times or not model.gives_risk:
        return [None], 0
    covered = [horizon for horizon in horizons if model.covers(horizon)] or [*horizons] or [model.times[-1]]
    require_times(model, covered)
    times = times_up_to(model, covered)
    return [*times], times.index(covered[0])


def _drawn_rows(model: Model, inputs: pd.DataFrame, seed: int, weight: Floats | None) -> tuple[Ints, Floats]:
    """Rows that have a prediction, in random order, and their scores. Of a large cohort, only some are scored.

    With sampling weights they are drawn with replacement, so that they stand for the population."""
    random, total = np.random.default_rng(seed), len(inputs)
    if weight is not None and np.ptp(weight) > 0:
        order = random.choice(total, max(total, _SCORED_ROWS), p=weight / weight.sum())
    else:
        order = random.permutation(total)
    scores = model.score(inputs.iloc[order[:_SCORED_ROWS]])
    if len(order) > _SCORED_ROWS and np.isfinite(scores).sum() < MOST_EXPLAINED:
        scores = model.score(inputs)[order]
    if not len(usable := np.flatnonzero(np.isfinite(scores))):
        raise InputError(f"No row has every input of '{model.name}', so there is nothing to explain. Check them.")
    return order[usable], scores[usable]


def _evenly_spread(rows: Ints, scores: Floats, count: int) -> Ints:
    """The middle row of each of `count` equal bands of score. Their mean prediction is then close to the cohort's,
    which that of as many random rows can miss by a tenth."""
    count = min(count, len(rows))
    return rows[np.argsort(scores, kind="stable")[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]]


def background_of(model: Model, inputs: pd.DataFrame, times: Sequence[Duration | None], seed: int) -> pd.DataFrame:
    """For explaining rows while someone waits: smaller unless the model's structure makes it cheap."""
    drawn = _drawn_rows(model, inputs, seed, None)
    background = inputs.iloc[_evenly_spread(*drawn, BACKGROUND_ROWS)]
    is_cheap = affordable_rows(model, background, times) is None
    return background if is_cheap else inputs.iloc[_evenly_spread(*drawn, SMALL_BACKGROUND_ROWS)]


def explain_sample(
    model: Model, inputs: pd.DataFrame, horizons: Sequence[Duration], seed: int, weight: Floats | None = None
) -> Explained:
    """Explain as many patients as take a few seconds, against a background from the same cohort."""
    times, lead = explained_times(model, horizons)
    rows, scores = _drawn_rows(model, inputs, seed, weight)
    background = inputs.iloc[_evenly_spread(rows, scores, BACKGROUND_ROWS)]
    most = affordable_rows(model, background, times)
    if most is None:
        most = _WIDTH_SQUARED_BY_ROWS // len(model.inputs) ** 2 if model.link else MOST_EXPLAINED
    elif most < FEWEST_EXPLAINED:
        background = inputs.iloc[_evenly_spread(rows, scores, SMALL_BACKGROUND_ROWS)]
    rows = np.sort(rows[: min(max(most, FEWEST_EXPLAINED), MOST_EXPLAINED)])
    chosen = inputs.iloc[rows].reset_index(drop=True)
    found = explain(model, chosen, background=background, times=times, seed=seed)
    return Explained(model, found, rows, chosen, background, lead)


def has_quick_explanation(model: Model, inputs: pd.DataFrame, horizons: Sequence[Duration]) -> bool:
    """Whether a survival model is explained exactly in about a second."""
    times, _ = explained_times(model, horizons)
    quick = len(times) > 1 and len(model.inputs) <= 40
    return quick and affordable_rows(model, inputs.iloc[:BACKGROUND_ROWS], times) is None
