"""Time-dependent permutation importance (Breiman 2001; Spytek et al. 2023)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..validation.arrays import Floats
from ..validation.estimate import Estimate, not_estimable, wald
from ..validation.measures.auc import Auc
from ..validation.measures.measure import Measure, Subject
from ..validation.measures.overall import Brier
from ..validation.outcome import Outcome, Window
from ..validation.tasks import map_tasks

REPEATS = 5


@dataclass(frozen=True)
class Importance:
    """How much worse the model does at one time when one input is shuffled between patients."""

    variable: str
    time: float | None
    brier_rise: Estimate
    auc_fall: Estimate


def permutation_importance(
    predict: Callable[[pd.DataFrame], Floats],
    inputs: pd.DataFrame,
    outcome: Outcome,
    times: Sequence[float | None],
    *,
    is_risk: Sequence[bool],
    seed: int,
) -> list[Importance]:
    """`predict` gives rows by times. Limits allow for sampling patients (from paired influence functions, summed
    within a patient) and for the luck of the shuffles."""
    windows = [outcome.at(time) for time in times]
    kinds: list[type[Measure]] = [Auc, Brier]

    def losses(frame: pd.DataFrame) -> Floats:
        """By time and measure, the loss followed by each row's influence on it."""
        predicted = predict(frame)
        return np.array([[_loss(kind, w, predicted[w.order, t]) for kind in kinds] for t, w in enumerate(windows)])

    intact = losses(inputs)

    def shuffle(place: int) -> list[Importance]:
        name, generator = inputs.columns[place], np.random.default_rng([seed, place])
        total, changes = np.zeros_like(intact), []
        for _ in range(REPEATS):
            change = losses(inputs.assign(**{name: inputs[name].array[generator.permutation(len(inputs))]})) - intact
            total += change
            changes.append(change[:, :, 0].copy())
        noise = np.var(changes, axis=0, ddof=1) / REPEATS
        found = []
        for t, (time, window) in enumerate(zip(times, windows, strict=True)):
            auc, brier = (_with_limits(total[t, k] / REPEATS, noise[t, k], window) for k in range(len(kinds)))
            found.append(
                Importance(name, time, brier if is_risk[t] else not_estimable("The model gives no risk then."), auc)
            )
        return found

    return [item for items in map_tasks(shuffle, range(inputs.shape[1])) for item in items]


def _loss(kind: type[Measure], window: Window, values: Floats) -> Floats:
    measure = kind(Subject(window, values))
    if measure.obstacle() or np.isnan(values).any():
        return np.full(len(window) + 1, np.nan)
    value = measure.point()
    influence = (measure.analytic(value) or [])[0].influence
    return np.append(value, np.nan if influence is None else influence) * (-1 if kind is Auc else 1)


def _with_limits(change: Floats, noise: float, window: Window) -> Estimate:
    if np.isnan(change[0]):
        return not_estimable("There are no events by this time, or shuffled inputs give no prediction.")
    by_patient = np.bincount(window.patient, change[1:] * window.weight)
    return wald(change[0], float(np.sqrt(by_patient @ by_patient + noise)), "influence function")
