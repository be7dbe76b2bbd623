"""Time-dependent permutation importance (Breiman 2001; Spytek et al. 2023)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..validation.arrays import Flags, Floats, Ints, kernel
from ..validation.estimate import Estimate, not_estimable, wald
from ..validation.outcome import Outcome, with_censoring_term
from ..validation.tasks import map_tasks

REPEATS = 5
# Beyond this an order is too far from right, and sorting afresh is quicker.
_MOVES_PER_ROW = 40
_AUC, _BRIER = 0, 1
_NO_CONTRAST = not_estimable("There are no events by this time, or shuffled inputs give no prediction.")
_NO_RISK = not_estimable("The model gives no risk then.")


@dataclass(frozen=True)
class Importance:
    """How much worse the model does at one time when one input is shuffled between patients."""

    variable: str
    time: float | None
    brier_rise: Estimate
    auc_fall: Estimate


class _Windows(NamedTuple):
    """The outcome's `Window` at each time, stacked as times by rows, so that a kernel can take them all."""

    order: Ints
    censoring_weight: Floats
    weight: Floats
    lost: Flags
    patient: Ints


@dataclass(frozen=True)
class _Judge:
    """`copies` is the inputs once for each shuffle. `cases` and `controls` are shares of weight, by time and row."""

    predict: Callable[[pd.DataFrame], Floats]
    inputs: pd.DataFrame
    copies: pd.DataFrame
    windows: _Windows
    cases: Floats
    controls: Floats

    def losses(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        """For one or more copies of the cohort, one under the other: see `_losses`."""
        predicted = np.ascontiguousarray(self.predict(frame).T, float).reshape(len(self.cases), -1, len(self.inputs))
        return _losses(predicted, predicted[0].argsort(axis=1).astype(np.uint64), self.cases, self.controls)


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
    cases, controls = np.zeros((2, len(times), len(outcome)))
    for place, window in enumerate(windows):
        weights = window.whole.weights[:, 0] * window.reaches_horizon / window.weight.sum()
        cases[place, window.order], controls[place, window.order] = weights * window.case, weights * window.control
    stacked = _Windows(*(np.array([getattr(window, name) for window in windows]) for name in _Windows._fields))
    judge = _Judge(predict, inputs, pd.concat([inputs] * REPEATS, ignore_index=True), stacked, cases, controls)
    changes = map_tasks(partial(_shuffle, judge, judge.losses(inputs), seed), range(inputs.shape[1]))
    return [
        Importance(name, time, _estimate(*found[_BRIER]) if risk else _NO_RISK, _estimate(*found[_AUC]))
        for name, by_time in zip(inputs.columns, changes, strict=True)
        for time, risk, found in zip(times, is_risk, by_time.tolist(), strict=True)
    ]


def _estimate(change: float, standard_error: float) -> Estimate:
    return _NO_CONTRAST if math.isnan(change) else wald(change, standard_error, "influence function")


def _shuffle(judge: _Judge, intact: tuple[Floats, Floats], seed: int, place: int) -> Floats:
    """The change and its standard error, by time and measure."""
    inputs, generator = judge.inputs, np.random.default_rng([seed, place])
    orders = np.concatenate([generator.permutation(len(inputs)) for _ in range(REPEATS)])
    copies = judge.copies.copy(deep=False)
    copies[inputs.columns[place]] = inputs.iloc[:, place].array.take(orders)
    losses, terms = judge.losses(copies)
    terms -= intact[1]
    change = (losses - intact[0]).mean(axis=0)
    variance = losses.var(axis=0, ddof=1) / REPEATS + _sampling_variance(terms, change, *judge.windows)
    return np.stack([change, np.sqrt(variance)], axis=2)


@kernel
def _sampling_variance(
    terms: Floats, change: Floats, order: Ints, censoring_weight: Floats, weight: Floats, lost: Flags, patient: Ints
) -> Floats:
    """Of the change, by time and measure. The AUC's terms are already centred."""
    variance, weighted, by_patient = np.zeros(change.shape), np.empty(order.shape[1]), np.empty(patient.max() + 1)
    for time in range(len(terms)):
        for measure in range(2):
            for row in range(len(weighted)):
                weighted[row] = censoring_weight[time, row] * terms[time, measure, order[time, row]]
                by_patient[patient[time, row]] = 0.0
            influence = with_censoring_term(weighted, weight[time], lost[time])
            centre, total, squares = change[time, measure] if measure == _BRIER else 0.0, 0.0, 0.0
            for row in range(len(weighted)):
                by_patient[patient[time, row]] += (influence[row] - centre) * weight[time, row]
                total += weight[time, row]
            for row in range(len(weighted)):
                squares += by_patient[patient[time, row]] * (influence[row] - centre) * weight[time, row]
            variance[time, measure] = squares / total**2
    return variance


@kernel
def _losses(predicted: Floats, start: Ints, cases: Floats, controls: Floats) -> tuple[Floats, Floats]:
    """1 - AUC and the Brier score, by copy and time; and each row's term in them, by time, averaged over copies.

    The measures are those of `validation.measures`, taken here for all times at once: the order of the risks at
    one time, beginning with `start`, is all but that of the next, and under proportional hazards the same.
    """
    times, copies, rows = predicted.shape
    losses, terms = np.full((copies, times, 2), np.nan), np.zeros((times, 2, rows))
    beaten, ranked = np.empty(rows), np.empty(rows)
    for copy in range(copies):
        order = start[copy]
        for time in range(times):
            values, case, control = predicted[time, copy], cases[time], controls[time]
            brier = case_total = control_total = 0.0
            for row in range(rows):
                miss = (case[row] > 0) - values[row]
                error = miss * miss
                terms[time, _BRIER, row] += error
                brier += error * (case[row] + control[row])
                case_total += case[row]
                control_total += control[row]
            if np.isnan(brier) or case_total + control_total == 0:
                continue
            losses[copy, time, _BRIER] = brier
            if case_total == 0 or control_total == 0:
                continue
            _sort_again(values, order, ranked)
            first, cases_below, controls_below, tied_cases, tied_controls, concordant = 0, 0.0, 0.0, 0.0, 0.0, 0.0
            for place in range(rows):
                tied_cases += case[order[place]]
                tied_controls += control[order[place]]
                if place + 1 < rows and ranked[place + 1] == ranked[place]:
                    continue
                below, above = controls_below + tied_controls / 2, case_total - cases_below - tied_cases / 2
                while first <= place:
                    beaten[order[first]] = below if case[order[first]] > 0 else above
                    first += 1
                concordant += tied_cases * below
                cases_below, controls_below = cases_below + tied_cases, controls_below + tied_controls
                tied_cases = tied_controls = 0.0
            auc, scale = concordant / (case_total * control_total), 1 / (case_total * control_total)
            losses[copy, time, _AUC] = 1 - auc
            for row in range(rows):
                terms[time, _AUC, row] += (auc * (control_total if case[row] > 0 else case_total) - beaten[row]) * scale
    terms /= copies
    return losses, terms


@kernel
def _sort_again(values: Floats, order: Ints, ranked: Floats) -> None:
    """Mend an order that is nearly right by insertion, leaving the sorted values in `ranked`."""
    moves_left = _MOVES_PER_ROW * len(values)
    for place in range(len(values)):
        row, at = order[place], np.uint64(place)
        value, one = values[row], np.uint64(1)
        while at and ranked[at - one] > value:
            ranked[at], order[at] = ranked[at - one], order[at - one]
            at -= one
        ranked[at], order[at] = value, row
        moves_left -= place - np.int64(at)
        if moves_left < 0:
            for rank, other in enumerate(np.argsort(values)):
                ranked[rank], order[rank] = values[other], other
            return
