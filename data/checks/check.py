"""A check, what it may look at, and what it finds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ...validation.arrays import Flags, Floats
from ...validation.outcome import Outcome
from ...validation.tasks import map_here
from ..cohort import Cohort
from ..durations import Duration
from ..mapping.follow_up import Calendar
from ..mapping.rules import ColumnRule, DataRule
from ..roles import Coding, Roles
from ..variables import Variable
from .evidence import Sample, draw_sample
from .expectations import Expectations
from .profiles import Profile, profile

Severity = Literal["stop", "warning"]
Status = Literal["stop", "warning", "passed", "not applicable", "skipped"]


@dataclass(frozen=True)
class Remedy:
    """A change to a column's rule that would settle a problem, for the user to accept."""

    label: str
    change: ColumnRule


@dataclass(frozen=True)
class Problem:
    """`count` is a number of rows. It stays out of the texts so that a report can suppress it.

    A `mild` problem only warns, although its check can stop a run."""

    message: str
    consequence: str
    fix: str
    column: str | None = None
    count: int | None = None
    mild: bool = False
    remedies: tuple[Remedy, ...] = ()


@dataclass(frozen=True)
class Finding:
    """`override` is the user's reason for going on, which makes a stop a warning."""

    code: str
    severity: Severity
    message: str
    consequence: str
    fix: str
    column: str | None = None
    count: int | None = None
    override: str | None = None
    can_override: bool = False
    remedies: tuple[Remedy, ...] = ()

    @property
    def key(self) -> str:
        """What an override of this finding alone is filed under."""
        return f"{self.code}:{self.column}" if self.column else self.code

    def __str__(self) -> str:
        rows = f" ({self.count:,} {'row' if self.count == 1 else 'rows'})" if self.count else ""
        ending = f"Overridden: {self.override}" if self.override else self.fix
        return f"{self.message.removesuffix('.')}{rows}. {self.consequence} {ending}"


@dataclass(frozen=True)
class Applied:
    """A model as the checks see it. `predictions` has a value for every row, or is None if inputs are absent.

    They are for `horizon`, and `predict` makes them for other inputs. `score` is on a log-odds or log-hazard scale."""

    name: str
    inputs: Mapping[str, Variable]
    predictions: Floats | None
    is_risk: bool = False
    without_baseline: tuple[Duration, ...] = ()
    ignores_competing_events: bool = False
    horizon: float | None = None
    is_column: bool = False
    predict: Callable[[pd.DataFrame], Floats] | None = None
    score: Callable[[pd.DataFrame], Floats] | None = None


@dataclass(frozen=True)
class Inspection:
    """The study so far. `coding` and `analysed` are None where an earlier problem leaves them unknown.

    `analysed` holds the `kept` rows. `sources` are columns that formulas use, `rules` the user's own with the number
    of rows that break each, and `consequences` says what becomes of each input's missing values.
    `headers` are the file's names for columns that were renamed."""

    cohort: Cohort
    roles: Roles
    horizons: tuple[float, ...] = ()
    groupings: tuple[str, ...] = ()
    named_columns: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    models: tuple[Applied, ...] = ()
    coding: Coding | None = None
    analysed: Outcome | None = None
    kept: Flags = field(default_factory=lambda: np.zeros(0, bool))
    weight: str | None = None
    repeats_handled: bool = False
    calendar: Calendar | None = None
    rules: tuple[tuple[DataRule, int], ...] = ()
    consequences: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    expect: Expectations = field(default_factory=Expectations)

    def present(self, names: Iterable[str | None]) -> list[str]:
        """Those of the columns that the cohort has; the rest are reported once, as missing."""
        return [name for name in dict.fromkeys(names) if name is not None and name in self.cohort.kinds]

    def inputs(self) -> list[tuple[str, Variable]]:
        """Each distinct model input that the cohort has."""
        pairs = dict.fromkeys(pair for model in self.models for pair in model.inputs.items())
        return [(name, variable) for name, variable in pairs if name in self.cohort.kinds]

    @cached_property
    def measured(self) -> list[str]:
        """The columns whose numbers enter the results."""
        numeric = (name for name, variable in self.inputs() if not variable.levels)
        return self.present([*numeric, self.roles.time, self.weight, *self.sources])

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """One pass over every column, for the checks that look at them all."""
        names = list(self.cohort.kinds)
        return dict(zip(names, map_here(lambda name: profile(self.cohort.column(name)), names), strict=True))

    def sample(self, horizon: float | None) -> Sample:
        """Cases and controls to test suspicions on. Raises Skipped if the outcome cannot be relied on."""
        if not self.analysed or not self.coding or len(self.coding.undeclared) > 1:
            raise Skipped
        if (horizon is None) != (self.analysed.kind == "binary"):
            raise Skipped
        if horizon not in self._samples:
            self._samples[horizon] = draw_sample(self.analysed, np.flatnonzero(self.kept), horizon)
        return self._samples[horizon]

    @cached_property
    def _samples(self) -> dict[float | None, Sample]:
        return {}


class Skipped(Exception):
    """Raised by a check that cannot run until another problem is fixed."""


class NotApplicable(Exception):
    """Raised by a check that has nothing to look at in this study."""


@dataclass(frozen=True)
class Check:
    """`code` is stable: scripts and overrides refer to it. `title` states what holds when the check passes.
    A `final` stop cannot be overridden, because nothing could be computed, or nothing right."""

    code: str
    severity: Severity
    title: str
    run: Callable[[Inspection], Iterable[Problem]]
    final: bool = False


@dataclass(frozen=True)
class CheckResult:
    code: str
    title: str
    status: Status
    findings: tuple[Finding, ...] = ()
