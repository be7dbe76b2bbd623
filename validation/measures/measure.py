"""What every measure is given, and what it must supply."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..estimate import Estimate
from ..outcome import Draw, Kind, Window

Name = tuple[str, float | None]


@dataclass(frozen=True)
class Subject:
    """One model's predictions in the window's row order, with the points at which to read measures and curves."""

    window: Window
    values: Floats
    thresholds: Floats = field(default_factory=lambda: np.empty(0))
    curve_thresholds: Floats = field(default_factory=lambda: np.empty(0))
    curve_risks: Floats = field(default_factory=lambda: np.empty(0))
    paired: bool = True
    """Whether it may be compared with another model, which takes each row's influence."""

    @cached_property
    def rank(self) -> Ints:
        """Dense ranks from 0: equal predictions share one."""
        return np.unique(self.values, return_inverse=True)[1].astype(np.int64, copy=False)

    def within(self, window: Window, kept: Flags) -> "Subject":
        """The same predictions on a thinned window."""
        return replace(self, window=window, values=self.values[kept])


@dataclass(frozen=True)
class Analytic:
    """Limits from a formula. The squares of `influence` sum to the variance, which pairs two models."""

    estimate: Estimate
    influence: Floats | None = None


class Measure(ABC):
    """A few related numbers, computed together under any row weights."""

    needs: ClassVar[Literal["outcome", "ranking", "risk"]] = "risk"
    kinds: ClassVar[tuple[Kind, ...]] = ("binary", "survival", "competing")
    metrics: ClassVar[tuple[str, ...]]
    undefined: ClassVar[str] = "It is undefined for these patients."

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.window = subject.window

    def names(self) -> list[Name]:
        """The metric, and the threshold or curve point, of each number computed."""
        return [(metric, None) for metric in self.metrics]

    def obstacle(self) -> str | None:
        """Why these patients allow no estimate, if they do not."""
        return None if self.window.reaches_horizon else "No one was followed to the horizon."

    @abstractmethod
    def compute(self, draw: Draw) -> Floats:
        """One row for each name and one column for each resample; NaN where undefined."""

    def point(self) -> Floats:
        """The numbers for the cohort as it is. Always called before any resample is computed."""
        return self.compute(self.window.whole)[:, 0]

    def analytic(self, values: Floats) -> list[Analytic] | None:
        """Limits for independent, unweighted rows, or None where only resampling gives them."""
        return None

    def refine(self, name: Name, estimate: Estimate) -> Estimate:
        """Mend the limits where they would claim certainty because patients all had one outcome or one order."""
        return estimate


class ContrastMeasure(Measure):
    """A measure that needs patients both with and without the event."""

    def obstacle(self) -> str | None:
        if not self.window.case.any():
            return "No patient had the event."
        if self.window.case.all():
            return "Every patient had the event."
        return super().obstacle() or (None if self.window.control.any() else "No one is known to be event-free.")
