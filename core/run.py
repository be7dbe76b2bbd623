"""The analysed rows of a study that passed its checks: what every analysis works on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.cohort import Cohort
from ..data.columns import levels_of
from ..validation.arrays import Ints
from ..validation.evaluation import MEASURES, Evaluation, Prediction, evaluate
from ..validation.measures.measure import Measure
from ..validation.resampling import Resampling
from .preparation import Preparation
from .privacy import Privacy

MISSING_LEVEL = "(missing)"


@dataclass(frozen=True)
class Group:
    """`rows` are places among the analysed rows."""

    column: str
    level: str
    rows: Ints

    @property
    def name(self) -> str:
        return f"{self.column}={self.level}"


class Run:
    def __init__(self, preparation: Preparation) -> None:
        preparation.refuse_if_stopped()
        assert preparation.outcome is not None
        self.preparation = preparation
        self.study, self.candidates, self.outcome = preparation.study, preparation.candidates, preparation.outcome
        self.horizons: list[float | None] = [*self.study.horizon_times()] or [None]
        self.privacy = Privacy(self.study.min_cell)
        self.resampling = Resampling(self.study.bootstrap, self.study.seed, len(self.outcome))
        self._predictions: dict[float | None, list[Prediction]] = {}

    @cached_property
    def cohort(self) -> Cohort:
        """The analysed rows, in the order of `outcome`."""
        whole, analysed = self.preparation.cohort, self.preparation.analysed
        return whole if analysed.all() else whole.take(np.flatnonzero(analysed))

    @cached_property
    def inputs(self) -> list[pd.DataFrame]:
        """Each candidate's inputs."""
        return [candidate.model.read_inputs(self.cohort) for candidate in self.candidates]

    @cached_property
    def thresholds(self) -> list[float]:
        """Those chosen. If none was, the observed risk stands in, so that the report can still show a decision."""
        if self.study.thresholds:
            return list(dict.fromkeys(self.study.thresholds))
        observed = float(self.outcome.at(self.horizons[0]).whole.observed[0])
        return [min(round(observed, 2) if observed >= 0.01 else float(f"{observed:.1g}"), 0.99)]

    def predictions(self, time: float | None) -> list[Prediction]:
        """Each candidate's risk at that time, or its ranking where it has no risk."""
        if time in self._predictions:
            return self._predictions[time]
        at = None if time is None else self.study.duration(time)
        found = [
            Prediction(candidate.name, candidate.predict(inputs, [at])[:, 0], candidate.has_risk(at))
            for candidate, inputs in zip(self.candidates, self.inputs, strict=True)
        ]
        if time in self.horizons:
            self._predictions[time] = found
        return found

    def evaluate(
        self,
        time: float | None,
        rows: Ints | None = None,
        *,
        models: slice = slice(None),
        measures: Sequence[type[Measure]] = MEASURES,
        curve_thresholds: Sequence[float] = (),
        resampled: bool = True,
    ) -> Evaluation:
        """The one evaluation, on all analysed rows or on some of them."""
        outcome, predictions = self.outcome, self.predictions(time)[models]
        if rows is not None:
            outcome, predictions = outcome.take(rows), [prediction.take(rows) for prediction in predictions]
        return evaluate(
            outcome,
            time,
            predictions,
            thresholds=self.thresholds,
            curve_thresholds=curve_thresholds,
            resampling=self.resampling if resampled else replace(self.resampling, resamples=0),
            measures=measures,
        )

    def groups(self, column: str) -> list[Group]:
        """The column's groups in natural order. Rows without a value form the last one."""
        codes, levels = levels_of(self.cohort.column(column))
        codes = np.where(codes < 0, len(levels), codes)
        pieces = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        return [Group(column, level, rows) for level, rows in zip([*levels, MISSING_LEVEL], pieces, strict=False)]
