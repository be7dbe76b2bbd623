"""A check, what it may look at, and what it finds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from ...validation.arrays import Floats
from ...validation.outcome import Outcome
from ..cohort import Cohort
from ..durations import Duration
from ..roles import Coding, Roles
from ..variables import Variable

Severity = Literal["stop", "warning"]
Status = Literal["stop", "warning", "passed", "not applicable", "skipped"]


@dataclass(frozen=True)
class Problem:
    """`count` is a number of rows. It stays out of the texts so that a report can suppress it."""

    message: str
    consequence: str
    fix: str
    column: str | None = None
    count: int | None = None


@dataclass(frozen=True, kw_only=True)
class Finding(Problem):
    code: str
    severity: Severity

    def __str__(self) -> str:
        rows = f" ({self.count:,} {'row' if self.count == 1 else 'rows'})" if self.count else ""
        return f"{self.message.removesuffix('.')}{rows}. {self.consequence} {self.fix}"


@dataclass(frozen=True)
class Applied:
    """A model as the checks see it. `predictions` has a value for every row, or is None if inputs are absent."""

    name: str
    inputs: Mapping[str, Variable]
    predictions: Floats | None
    is_risk: bool
    without_baseline: tuple[Duration, ...]
    ignores_competing_events: bool


@dataclass(frozen=True)
class Inspection:
    """The study so far. `coding` and `analysed` are None where an earlier problem leaves them unknown."""

    cohort: Cohort
    roles: Roles
    horizons: tuple[float, ...]
    groupings: tuple[str, ...]
    named_columns: tuple[str, ...]
    models: tuple[Applied, ...]
    coding: Coding | None
    analysed: Outcome | None

    def present(self, names: Iterable[str | None]) -> list[str]:
        """Those of the columns that the cohort has; the rest are reported once, as missing."""
        return [name for name in dict.fromkeys(names) if name is not None and name in self.cohort.kinds]

    def inputs(self) -> list[tuple[str, Variable]]:
        """Each distinct model input that the cohort has."""
        pairs = dict.fromkeys(pair for model in self.models for pair in model.inputs.items())
        return [(name, variable) for name, variable in pairs if name in self.cohort.kinds]


class Skipped(Exception):
    """Raised by a check that cannot run until another problem is fixed."""


class NotApplicable(Exception):
    """Raised by a check that has nothing to look at in this study."""


@dataclass(frozen=True)
class Check:
    """`code` is stable: scripts and overrides refer to it. `title` states what holds when the check passes."""

    code: str
    severity: Severity
    title: str
    run: Callable[[Inspection], Iterable[Problem]]


@dataclass(frozen=True)
class CheckResult:
    code: str
    title: str
    status: Status
    findings: tuple[Finding, ...] = ()
