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


def draw_rows(model: Model, inputs: pd.DataFrame, most: int, seed: int, weight: Floats | None = None) -> Ints:
    """A random choice, in random order, of rows that have a prediction. With sampling weights it is drawn with
    replacement, so that it stands for the population."""
    random, usable = np.random.default_rng(seed), np.flatnonzero(np.isfinite(model.score(inputs)))
    if weight is not None and len(usable) and np.ptp(weight) > 0:
        rows = random.choice(usable, most, p=weight[usable] / weight[usable].sum())
    else:
        rows = random.choice(usable, min(most, len(usable)), replace=False)
    if not len(rows):
        raise InputError(
            f"No row has every input of '{model.name}', so there is nothing to explain. Check the columns."
        )
    return rows


def explain_sample(
    model: Model, inputs: pd.DataFrame, horizons: Sequence[Duration], seed: int, weight: Floats | None = None
) -> Explained:
    """Explain as many patients as take a few seconds, against a background from the same cohort."""
    times, lead = explained_times(model, horizons)
    rows = draw_rows(model, inputs, MOST_EXPLAINED, seed, weight)
    background = inputs.iloc[rows[:BACKGROUND_ROWS]]
    most = affordable_rows(model, background, times)
    if most is not None and most < FEWEST_EXPLAINED:
        background = background.iloc[:SMALL_BACKGROUND_ROWS]
    elif most is None:
        most = _WIDTH_SQUARED_BY_ROWS // len(model.inputs) ** 2 if model.link else MOST_EXPLAINED
    rows = np.sort(rows[: max(most, FEWEST_EXPLAINED)])
    chosen = inputs.iloc[rows].reset_index(drop=True)
    found = explain(model, chosen, background=background, times=times, seed=seed)
    return Explained(model, found, rows, chosen, background, lead)


def has_quick_explanation(model: Model, inputs: pd.DataFrame, horizons: Sequence[Duration]) -> bool:
    """Whether a survival model is explained exactly in about a second."""
    times, _ = explained_times(model, horizons)
    quick = len(times) > 1 and len(model.inputs) <= 40
    return quick and affordable_rows(model, inputs.iloc[:BACKGROUND_ROWS], times) is None
