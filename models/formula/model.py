"""A model given as linear predictors, a link and baselines."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from ...data.durations import Duration
from ...data.errors import InputError
from ...data.specifications import LARGEST_FILE, specify
from ...validation.arrays import Flags, Floats
from ...validation.measures.calibration import inverse_link
from ..model import Model, Terms
from .links import accelerated_risk, cumulative_incidence, proportional_risk, step_at, tabled_risk
from .specification import Cause, Formula

LINK_NAMES = {
    "logistic": "a logistic model",
    "cox": "a Cox model",
    "fine_gray": "a Fine-Gray model",
    "aft": "an accelerated failure time model",
    "cause_specific": "cause-specific Cox models",
    "table": "a table of risks by score",
}
_MOST_TERMS_LISTED = 60


class FormulaModel(Model):
    """A Cox or Fine-Gray model without a baseline only ranks."""

    suffix = ".yaml"

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self._describe(formula)
        self.digest = hashlib.sha256(formula.model_dump_json(exclude_defaults=True).encode()).hexdigest()
        self.times = _times(formula)
        self.continuous = formula.full_baseline or formula.link == "aft"
        self.gives_risk = formula.link in ("logistic", "table") or bool(self.times)
        self.ignores_competing_events = formula.link in ("cox", "aft") and self.gives_risk
        self.method = _method(formula)
        if formula.link == "logistic":
            self.link = "logistic"
        elif formula.link in ("cox", "fine_gray") and not formula.equations:
            self.link = "cox"
        self._steps = {name: formula.compiled(text, name) for name, text in formula.define.items()}
        self._predictors = [formula.compiled(cause.linear_predictor) for cause in (*formula.causes, *formula.competing)]
        self._groups = [formula.compiled(equation.when) for equation in formula.equations]

    def score(self, inputs: pd.DataFrame) -> Floats:
        """The linear predictor. Groups with their own baselines, and causes, are compared by their last risk."""
        formula, frame = self.formula, self._frame(inputs)
        if formula.link == "cause_specific":
            return self.risk(inputs, self.times[-1:])[:, 0]
        score = np.full(len(frame), np.nan)
        for cause, rows, values in self._by_group(frame):
            if formula.equations and cause.baseline_survival:
                values = values + np.log(max(_hazard(cause, np.array([self.times[-1].amount]))[0], 1e-300))
            score[rows] = values
        return self._direction() * score

    def risk(self, inputs: pd.DataFrame, times: Sequence[Duration | None]) -> Floats:
        formula, frame = self.formula, self._frame(inputs)
        if formula.link == "cause_specific":
            grid = np.array([time.amount for time in self.times])
            hazards = np.array([_hazard(cause, grid) for cause in (*formula.causes, *formula.competing)])
            scores = np.column_stack([predictor(frame) for predictor in self._predictors])
            steps = np.searchsorted(grid, [self._own_time(time) for time in times], side="right")
            return cumulative_incidence(scores, hazards, steps.tolist())
        risk = np.full((len(frame), len(times)), np.nan)
        for cause, rows, values in self._by_group(frame):
            risk[rows] = self._linked(values, cause, times)
        return risk

    def risk_from_score(self, score: Floats, times: Sequence[Duration | None]) -> Floats:
        return self._linked(score, self.formula.causes[0], times)

    def terms(self, inputs: pd.DataFrame) -> Terms | None:
        if len(self._predictors) > 1 or self._groups:
            return None
        roots = {name: {name} for name in self.inputs}
        for name, step in self._steps.items():
            roots[name] = set[str]().union(*(roots[other] for other in step.names))
        terms: Terms = {}
        for names, values in self._predictors[0].addends(self._frame(inputs)):
            used = set[str]().union(*(roots[name] for name in names))
            key = tuple(name for name in self.inputs if name in used)
            terms[key] = terms.get(key, 0.0) + self._direction() * values
        return terms

    def described(self, **changes: Any) -> "FormulaModel":
        return formula_model(self.formula.model_dump(exclude_defaults=True) | changes)

    def write(self, path: Path) -> None:
        if len(content := self.to_yaml().encode()) > LARGEST_FILE:
            raise InputError(f"The model '{self.name}' is too long for a formula file. Save it as a .clmodel archive.")
        path.write_bytes(content)

    def to_yaml(self) -> str:
        content = self.formula.model_dump(mode="json", exclude_defaults=True)
        return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=110)

    def _direction(self) -> float:
        """An AFT model predicts the time to the event, and a table may run either way."""
        table = self.formula.risk_by_score
        return -1.0 if self.formula.link == "aft" or (table and table[max(table)] < table[min(table)]) else 1.0

    def _frame(self, inputs: pd.DataFrame) -> pd.DataFrame:
        columns = {name: variable.filled(inputs[name]) for name, variable in self.inputs.items()}
        frame = pd.DataFrame(columns, index=inputs.index, copy=False)
        for name, step in self._steps.items():
            frame = pd.concat([frame, pd.Series(step(frame), frame.index, name=name)], axis=1)
        return frame

    def _by_group(self, frame: pd.DataFrame) -> Iterator[tuple[Cause, Flags | slice, Floats]]:
        """Each equation, its rows and their linear predictors. A row in no group, or in two, gets none."""
        if not self._groups:
            yield self.formula.causes[0], slice(None), self._predictors[0](frame)
            return
        members = np.array([np.nan_to_num(group(frame)) != 0 for group in self._groups])
        members &= members.sum(axis=0) == 1
        for equation, predictor, rows in zip(self.formula.equations, self._predictors, members, strict=True):
            yield equation, rows, predictor(frame[rows])

    def _linked(self, values: Floats, cause: Cause, times: Sequence[Duration | None]) -> Floats:
        formula = self.formula
        if formula.link == "logistic":
            return np.repeat(inverse_link(values[:, None], "binary"), len(times), axis=1)
        if formula.link == "table":
            return np.repeat(tabled_risk(values, formula.risk_by_score), len(times), axis=1)
        own = np.array([self._own_time(time) for time in times])
        if formula.distribution and formula.scale:
            return accelerated_risk(values, own, formula.distribution, formula.scale)
        return proportional_risk(values, _hazard(cause, own))


def formula_model(content: dict[str, Any], source: str = "The model") -> FormulaModel:
    """The model that a formula file with these keys would hold."""
    return FormulaModel(specify(Formula, content, source))


def _hazard(cause: Cause, times: Floats) -> Floats:
    curve = cause.baseline_survival
    return step_at(np.array(list(curve)), -np.log(list(curve.values())), times)


def _times(formula: Formula) -> tuple[Duration, ...]:
    """The times of its baselines, as far as all of them reach."""
    if formula.horizon:
        return (Duration.parse(formula.horizon, None),)
    curves = [cause.baseline_survival for cause in (*formula.causes, *formula.competing)]
    end = min(max(curve, default=0) for curve in curves)
    amounts = [formula.longest_time] if formula.longest_time else sorted({t for c in curves for t in c if t <= end})
    return tuple(Duration(amount, formula.time_unit or "days") for amount in amounts)


def _method(formula: Formula) -> str:
    opening = f"Predictions were computed, without refitting, from {LINK_NAMES[formula.link]}"
    if formula.equations:
        return f"{opening} with an equation for each of {len(formula.equations)} groups of patients."
    terms = formula.compiled(str(formula.linear_predictor)).weighted_terms()
    if formula.define or formula.competing or len(terms) > _MOST_TERMS_LISTED:
        return f"{opening} of {len(formula.inputs)} inputs, as written in the model file."
    printed = ((text.replace(" == ", " = ").replace(" * ", " × ") or "Constant", weight) for text, weight in terms)
    lines = (f"{' '.join(text.split())}\t{weight:.6g}" for text, weight in printed)
    return "\n".join([f"{opening} of {len(formula.inputs)} input{'s' * (len(formula.inputs) != 1)}.", *lines])
