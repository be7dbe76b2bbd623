"""The analysed rows of a study that passed its checks: what every analysis works on."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..data.columns import levels_of
from ..data.durations import Duration
from ..data.errors import InputError, nearest
from ..validation.arrays import Floats, Ints
from ..validation.evaluation import MEASURES, Evaluation, Prediction, evaluate
from ..validation.measures.measure import Measure
from ..validation.pooling import pool_evaluations
from ..validation.resampling import Resampling
from .intake.completion import Completion, complete
from .intake.preparation import Preparation
from .privacy import Privacy

MISSING_LEVEL = "(missing)"
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Group:
    """`rows` are places among the analysed rows."""

    column: str
    level: str
    rows: Ints

    @property
    def name(self) -> str:
        return f"{self.column}={self.level}"


def _refuse_unknown_columns(preparation: Preparation) -> None:
    study, kinds = preparation.study, preparation.cohort.kinds
    for option, names in (("--compare-by", study.compare_by), ("--impute-with", study.impute_with)):
        if absent := [name for name in names if name not in kinds]:
            raise InputError(f"{option}: the cohort has no column '{absent[0]}'. {nearest(absent[0], kinds)}")


class Run:
    """Where inputs were imputed, `inputs` and `predictions` are those of the first imputation, while `evaluate` and
    `pool` take in all of them."""

    def __init__(self, preparation: Preparation) -> None:
        preparation.refuse_if_stopped()
        assert preparation.outcome is not None
        _refuse_unknown_columns(preparation)
        self.preparation = preparation
        self.study, self.candidates, self.outcome = preparation.study, preparation.candidates, preparation.outcome
        self.horizons: list[float | None] = [*self.study.horizon_times()] or [None]
        self.privacy = Privacy(self.study.min_cell)
        self.resampling = Resampling(self.study.bootstrap, self.study.seed, len(self.outcome))
        self._imputation = 0
        self._predictions: dict[float | None, list[Prediction]] = {}
        self._first_predictions = lru_cache(len(self.horizons) + 1)(self._predict)

    @cached_property
    def cohort(self) -> Cohort:
        """The analysed rows, in the order of `outcome`."""
        whole, analysed = self.preparation.cohort, self.preparation.analysed
        return whole if analysed.all() else whole.take(np.flatnonzero(analysed))

    @cached_property
    def recorded_inputs(self) -> list[pd.DataFrame]:
        """Each candidate's inputs, gaps and all."""
        return [candidate.model.read_inputs(self.cohort) for candidate in self.candidates]

    @cached_property
    def completion(self) -> Completion:
        models = [candidate.model for candidate in self.candidates]
        return complete(self.study, self.cohort, self.outcome, models, self.recorded_inputs)

    @cached_property
    def inputs(self) -> list[pd.DataFrame]:
        """Each candidate's inputs. A value is missing only where the model has its own rule for it."""
        pairs = zip(self.recorded_inputs, self.completion.fills[self._imputation], strict=True)
        return [
            pd.concat([recorded.drop(index=filled.index), filled]).sort_index() if len(filled) else recorded
            for recorded, filled in pairs
        ]

    @cached_property
    def imputations(self) -> list["Run"]:
        """The run on each completed data set, with resamples of its own: together they draw the study's number."""
        if (count := len(self.completion.fills)) == 1:
            return [self]
        total, seed = self.resampling.resamples, self.resampling.seed
        return [
            self._on(number, replace(self.resampling, resamples=len(range(number, total, count)), seed=seed + number))
            for number in range(count)
        ]

    def first_imputation(self) -> "Run":
        """The run on one completed data set with every resample, for rows or models that imputation left alone."""
        return self._on(0, self.resampling)

    def weighted(self, weights: Floats) -> "Run":
        """The same run with each analysed row standing for that many patients."""
        other = self._on(0, self.resampling)
        other.outcome = replace(self.outcome, weight=self.outcome.weight * weights, independent=False)
        del other.imputations
        return other

    def _on(self, imputation: int, resampling: Resampling) -> "Run":
        completion, other = self.completion, copy(self)
        vars(other).pop("inputs", None)
        vars(other).update(completion=completion, thresholds=self.thresholds, imputations=[other])
        other._imputation, other._predictions, other.resampling = imputation, {}, resampling
        return other

    @cached_property
    def thresholds(self) -> list[float]:
        """Those chosen. If none was, the observed risk stands in, so that the report can still show a decision.
        A risk that is suppressed gives way to the middle of the range that hides it."""
        if self.study.thresholds:
            return list(dict.fromkeys(self.study.thresholds))
        window = self.outcome.at(self.horizons[0])
        observed, middle = float(window.whole.observed[0]), min(self.privacy.min_cell / 2 / len(window), 0.5)
        for side, stand_in in ((~window.case, 1 - middle), (window.case, middle)):
            if self.privacy.is_small(side.sum() if window.independent else len(np.unique(window.patient[side]))):
                observed = stand_in
        return [min(round(observed, 2) if observed >= 0.01 else float(f"{observed:.1g}"), 0.99)]

    def predictions(self, time: float | None) -> list[Prediction]:
        """Each candidate's risk at that time, or its ranking where it has no risk."""
        if time in self._predictions:
            return self._predictions[time]
        found = [*self._first_predictions(time)]
        for place, gaps in enumerate(self.completion.gaps if self._imputation else ()):
            if len(gaps.rows):
                values, filled = found[place].values.copy(), self.completion.fills[self._imputation][place]
                values[gaps.rows] = self.candidates[place].predict(filled, [self._duration(time)])[:, 0]
                found[place] = replace(found[place], values=values, curve_from=found[place].values)
        if time in self.horizons:
            self._predictions[time] = found
        return found

    def _predict(self, time: float | None) -> list[Prediction]:
        at = self._duration(time)
        return [
            Prediction(candidate.name, candidate.predict(inputs, [at])[:, 0], candidate.has_risk(at))
            for candidate, inputs in zip(self.candidates, self.inputs, strict=True)
        ]

    def _duration(self, time: float | None) -> Duration | None:
        return None if time is None else self.study.duration(time)

    def pool(self, task: Callable[["Run"], Evaluation]) -> Evaluation:
        """Do the task on each completed data set and combine the answers by Rubin's rules. Whatever depends on the
        predictions, such as which rows fall into a tier of risk, belongs inside the task."""
        return pool_evaluations([task(run) for run in self.imputations])

    def evaluate(
        self,
        time: float | None,
        rows: Ints | None = None,
        *,
        models: slice = slice(None),
        measures: Sequence[type[Measure]] = MEASURES,
        curve_thresholds: Sequence[float] = (),
        resampled: bool = True,
        extra: Sequence[Prediction] = (),
    ) -> Evaluation:
        """The one evaluation, on all analysed rows or on some of them, pooled over imputations. `extra` predictions
        cover all analysed rows, and are the same in every imputation."""
        outcome = self.outcome if rows is None else self.outcome.take(rows)

        def once(run: Run) -> Evaluation:
            predictions = [*run.predictions(time)[models], *extra]
            return evaluate(
                outcome,
                time,
                predictions if rows is None else [prediction.take(rows) for prediction in predictions],
                thresholds=self.thresholds,
                curve_thresholds=curve_thresholds,
                resampling=run.resampling if resampled else replace(run.resampling, resamples=0),
                measures=measures,
            )

        return self.pool(once) if any(len(gaps.rows) for gaps in self.completion.gaps[models]) else once(self)

    def groups(self, column: str) -> list[Group]:
        """The column's groups in natural order. Rows without a value form the last one."""
        codes, levels = levels_of(self.cohort.column(column))
        codes = np.where(codes < 0, len(levels), codes)
        pieces = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        return [Group(column, level, rows) for level, rows in zip([*levels, MISSING_LEVEL], pieces, strict=False)]


def once_per_run(compute: Callable[[Run], Answer]) -> Callable[[Run], Answer]:
    """For work that several analyses share. The answer is kept as long as the run is, and no longer."""
    answers: WeakKeyDictionary[Run, Answer] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(run: Run) -> Answer:
        if run not in answers:
            answers[run] = compute(run)
        return answers[run]

    return remembered
