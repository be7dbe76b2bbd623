"""Chained equations (van Buuren and Groothuis-Oudshoorn 2011): each incomplete column in turn, given the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from ...validation.arrays import Floats, Ints
from ...validation.outcome import Outcome
from .features import Feature
from .learners import Conditional, Learner, fit_conditional
from .outcomes import OwnHazard, hazard_sample, outcome_predictors

SWEEPS = 10
# Early sweeps only have to get near the answer. These bounds keep the time linear in the rows.
EARLY_ROWS = 10_000
FINAL_ROWS = 250_000
MOST_PREDICTORS = 50
# A column with so few gaps for each recorded value hardly moves the others: it is refitted only at the start and end.
FEW_GAPS = 0.1
_BLOCK_ROWS = 100_000


@dataclass(frozen=True)
class Table:
    """A frame ready for imputing. `known` holds complete predictors, one a row, that every model must use."""

    features: Mapping[str, Feature]
    values: Mapping[str, Floats]
    gaps: Mapping[str, Ints]
    encoded: Mapping[str, Floats]
    known: Floats
    outcome: Outcome | None

    @classmethod
    def of(
        cls, frame: pd.DataFrame, features: Mapping[str, Feature], outcome: Outcome | None, further: Floats | None
    ) -> "Table":
        """Gaps start at the median or mode. Only incomplete columns keep their `values`, the fullest first."""
        values, gaps, encoded = {}, {}, {}
        for name, feature in features.items():
            column = feature.values(frame[name])
            if len(rows := np.flatnonzero(np.isnan(column))):
                column[rows] = feature.typical
                values[name], gaps[name] = column, rows
            encoded[name] = feature.encode(column)
        gaps = dict(sorted(gaps.items(), key=lambda item: len(item[1])))
        known = [np.empty((0, len(frame)), np.float32), *([] if further is None else [further])]
        known += [] if outcome is None else [outcome_predictors(outcome)]
        return cls(features, values, gaps, encoded, np.vstack(known), outcome)

    def equations(self) -> dict[str, "Equation"]:
        equations = {target: Equation(names, None) for target, names in self._predictors().items()}
        if self.outcome is None or self.outcome.kind == "binary":
            return equations
        rows, weights = hazard_sample(self.outcome)
        for target, equation in equations.items():
            if equation.predictors:
                x = _gather([self.encoded[name] for name in equation.predictors], rows)
                equations[target] = Equation(equation.predictors, OwnHazard.of(x.T, self.outcome.take(rows), weights))
        return equations

    def _predictors(self) -> dict[str, list[str]]:
        """For each incomplete column all the others or, in a wide table, those most correlated with it."""
        names = [name for name, feature in self.features.items() if feature.width]
        widths = np.array([self.features[name].width for name in names], dtype=int)
        if widths.sum() <= MOST_PREDICTORS:
            return {target: [name for name in names if name != target] for target in self.gaps}
        step = max(self.known.shape[1] // EARLY_ROWS, 1)
        x = np.vstack([self.encoded[name][:, ::step] for name in names]).astype(float)
        x -= x.mean(axis=1, keepdims=True)
        x /= np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12)
        owner, chosen = np.repeat(names, widths), {}
        for target in self.gaps:
            strength = np.abs(x[owner == target] @ x.T).max(axis=0, initial=0)
            order = np.argsort(-np.maximum.reduceat(strength, np.cumsum(widths) - widths), kind="stable")
            order = order[np.array(names)[order] != target]
            chosen[target] = [names[place] for place in order[np.cumsum(widths[order]) <= MOST_PREDICTORS]]
        return chosen


@dataclass(frozen=True)
class Equation:
    """What one incomplete column is imputed from, besides the table's known predictors."""

    predictors: list[str]
    hazard: OwnHazard | None


@dataclass(frozen=True)
class Chain:
    """One imputation. For each incomplete column: the values of its gaps, and after each sweep the
    mean of its imputed values (for a category, the share that is not the commonest level)."""

    imputed: dict[str, Floats]
    trace: dict[str, list[float]]


class _State:
    def __init__(self, table: Table, equations: Mapping[str, Equation], random: Generator) -> None:
        self.table, self.equations, self.random = table, equations, random
        self.encoded = {name: x.copy() if name in table.gaps else x for name, x in table.encoded.items()}
        self.imputed = {name: table.values[name][rows] for name, rows in table.gaps.items()}

    def design(self, target: str, rows: Ints) -> Floats:
        equation, known = self.equations[target], self.table.known
        x = _gather([known, *(self.encoded[name] for name in equation.predictors)], rows)
        if equation.hazard and self.table.outcome:
            x = np.vstack([x, *equation.hazard.predictors(x[len(known) :].T, self.table.outcome, rows)])
        return x.T if len(x) else np.zeros((len(rows), 1))

    def fit(self, name: str, learner: Learner, rows: Ints, most: int) -> Conditional:
        rows = rows if len(rows) <= most else np.sort(self.random.choice(rows, most, replace=False))
        x, values, hazard = self.design(name, rows), self.table.values[name][rows], self.equations[name].hazard
        banded = hazard is not None and 1 in hazard.fits
        return fit_conditional(learner, x, values, self.table.features[name], self.random, banded=banded)

    def put(self, name: str, values: Floats) -> None:
        self.imputed[name] = values
        self.encoded[name][:, self.table.gaps[name]] = self.table.features[name].encode(values)

    def impute(self, name: str, model: Conditional) -> None:
        gaps = self.table.gaps[name]
        blocks = np.array_split(gaps, len(gaps) // _BLOCK_ROWS + 1)
        self.put(name, np.concatenate([model.impute(self.design(name, rows), self.random) for rows in blocks]))


def _gather(parts: Sequence[Floats], rows: Ints) -> Floats:
    return np.vstack([part.take(rows, axis=1) for part in parts], dtype=float)


def run_chain(
    table: Table, equations: Mapping[str, Equation], learner: Learner, sweeps: int, seed: Sequence[int]
) -> Chain:
    """Start from recorded values drawn at random. A lone incomplete column needs one sweep: nothing feeds back."""
    state = _State(table, equations, random := np.random.default_rng(seed))
    recorded = {name: np.delete(np.arange(len(table.values[name])), gaps) for name, gaps in table.gaps.items()}
    for name, gaps in table.gaps.items():
        state.put(name, table.values[name][random.choice(recorded[name], len(gaps))])
    trace: dict[str, list[float]] = {name: [] for name in table.gaps}
    models: dict[str, Conditional] = {}
    for sweep in range(count := sweeps if len(table.gaps) > 1 else 1):
        for name, rows in recorded.items():
            last = sweep == count - 1
            if last or sweep < 2 or len(table.gaps[name]) > FEW_GAPS * len(rows):
                models[name] = state.fit(name, learner, rows, FINAL_ROWS if last else EARLY_ROWS)
            state.impute(name, models[name])
            imputed = state.imputed[name]
            trace[name].append(float(np.mean(imputed if table.features[name].levels is None else imputed > 0)))
    return Chain(state.imputed, trace)
