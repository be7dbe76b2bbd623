"""What a run found, after suppression. Reports are built from this alone, never from patient rows."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from pydantic_core import to_jsonable_python

from ..data.checks.check import Finding
from ..validation.estimate import Estimate
from ..validation.outcome import Kind
from .study.study import Study

Detail = TypeVar("Detail")


class Address(NamedTuple):
    """Names one row of `values`. `at` is a threshold or a variable's name."""

    metric: str
    model: str | None = None
    horizon: float | None = None
    group: str | None = None
    at: float | str | None = None


@dataclass(frozen=True)
class Curve:
    name: str
    model: str | None
    horizon: float | None
    group: str | None
    x: list[float]
    y: list[float | None]
    lower: list[float | None] = field(default_factory=list)
    upper: list[float | None] = field(default_factory=list)


@dataclass(frozen=True)
class ModelFacts:
    name: str
    title: str | None
    citation: str | None
    method: str
    digest: str
    inputs: list[str]
    intended_use: str | None
    risk_at: list[float | None]
    """The horizons at which it gives a risk rather than only a ranking."""


@dataclass
class Results:
    """`details` holds each analysis's own record, under the key that it has in results.json."""

    study: Study
    kind: Kind
    cohort_name: str
    cohort_digest: str
    models: list[ModelFacts]
    horizons: list[float | None]
    thresholds: list[float]
    labels: dict[str, str]
    findings: list[Finding] = field(default_factory=list)
    values: dict[Address, Estimate] = field(default_factory=dict)
    curves: list[Curve] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    caveats: list[str] = field(default_factory=list)
    """Short sentences that change how every result must be read. Page one prints them."""
    stamps: dict[str, str] = field(default_factory=dict)
    """Labelled hashes that page one prints beside those of the data, model and settings."""

    def get(
        self,
        metric: str,
        model: str | None = None,
        horizon: float | None = None,
        group: str | None = None,
        at: float | str | None = None,
    ) -> Estimate | None:
        """The model's value, or the one that needs no model; None where the measure does not apply."""
        address = Address(metric, model, horizon, group, at)
        return self.values.get(address) or self.values.get(address._replace(model=None))

    def curve(self, name: str, model: str | None, horizon: float | None, group: str | None = None) -> Curve | None:
        wanted = (name, model, horizon, group)
        return next((c for c in self.curves if (c.name, c.model, c.horizon, c.group) == wanted and c.x), None)

    def add_curve(
        self,
        name: str,
        model: str | None,
        horizon: float | None,
        group: str | None,
        points: Iterable[tuple[float, Estimate]],
    ) -> None:
        """Record a curve through its estimable points, rounded to what a chart can show."""
        known = [(x, estimate) for x, estimate in points if estimate.value is not None]
        columns = [_rounded([getattr(estimate, part) for _, estimate in known]) for part in ("value", "lower", "upper")]
        self.curves.append(Curve(name, model, horizon, group, [float(f"{x:.5g}") for x, _ in known], *columns))

    def detail(self, kind: type[Detail]) -> Detail | None:
        """The record of that type, if its analysis ran."""
        return next((record for record in self.details.values() if isinstance(record, kind)), None)

    def label(self, column: str) -> str:
        """A column's name as a reader should see it."""
        text = self.labels.get(column) or column.replace("_", " ")
        return text[:1].upper() + text[1:] if text.islower() else text

    def value_rows(self) -> list[dict[str, Any]]:
        return [
            {**address._asdict(), "estimate": e.value, "lower": e.lower, "upper": e.upper, "reason": e.reason}
            | {"method": e.method, "standard_error": e.standard_error}
            for address, e in self.values.items()
        ]

    def to_json(self) -> str:
        about = {"outcome": self.kind, "time_unit": self.study.time_unit, "models": self.models}
        hashes = {"data": self.cohort_digest, "settings": self.study.digest(), **self.stamps}
        content = {"format": 1, **about, "hashes": hashes, "values": self.value_rows(), "findings": self.findings}
        content |= {"caveats": self.caveats, "curves": self.curves, **self.details}
        return json.dumps(to_jsonable_python(content, inf_nan_mode="null"), ensure_ascii=False, allow_nan=False)


def _rounded(values: Sequence[float | None]) -> list[float | None]:
    return [None if value is None else float(f"{value:.4g}") for value in values]
