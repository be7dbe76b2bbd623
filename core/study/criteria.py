"""A committee's acceptance criteria, and how an estimate is judged against one."""

import re
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ...data.durations import Duration
from ...data.errors import nearest
from ...data.specifications import Specification
from ...validation.estimate import Estimate
from ..metrics import METRICS, Metric

Verdict = Literal["met", "not met", "inconclusive"]

_NUMBER = r"(-?(?:\d+\.?\d*|\.\d+)(?: ?%)?)"
_RULE = re.compile(
    rf"(?:{_NUMBER} ?<= ?)?([a-z]\w*) ?(?:@ ?{_NUMBER})? ?(?:>= ?{_NUMBER}|<= ?{_NUMBER})?"
    r"(?: at ([\d.]+ ?[a-z]*?))?(?: in (.+))?",
    re.IGNORECASE,
)


def metric_of(name: str) -> Metric:
    """Also for a name that ends in `_gap`: a group's value minus that of the reference group."""
    if name in METRICS:
        return METRICS[name]
    base = METRICS[name.removesuffix("_gap")]
    return replace(base, label=f"Gap in {base.label}")


def _amount(text: str | None) -> float | None:
    return None if text is None else float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)


class Criterion(Specification):
    """Also written as text: 'auc >= 0.7', '0.8 <= oe_ratio <= 1.25 in subgroups', 'ppv@20% >= 30% at 5y in sex=F'.

    For a score, what follows the @ is a cut-off: 'sensitivity@60 >= 80%'."""

    metric: str
    minimum: float | None = None
    maximum: float | None = None
    scope: Literal["overall", "subgroups"] = Field(default="overall", description="All patients, or each subgroup.")
    group: str | None = Field(default=None, description="Only this column's groups, or the one written 'column=level'.")
    threshold: float | None = Field(
        default=None,
        description="A risk, by default the study's first; or a score's cut-off, by default the top tier's.",
    )
    horizon: str | None = Field(default=None, description="Default: the study's first.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if isinstance(given, str):
            found = _RULE.fullmatch(" ".join(given.replace("≥", ">=").replace("≤", "<=").split()))
            if not found or (found[1] and found[4]):
                raise ValueError(f"write '{given}' like 'auc >= 0.7' or '0.8 <= oe_ratio <= 1.25 in subgroups'")
            low, metric, threshold, least, most, horizon, where = found.groups()
            given = {"metric": metric.lower(), "minimum": _amount(low or least), "maximum": _amount(most)}
            given |= {"threshold": _amount(threshold), "horizon": horizon}
            given |= {"scope": "subgroups"} if where == "subgroups" else {"group": where}
        return given | {"scope": "subgroups"} if isinstance(given, dict) and given.get("group") else given

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.metric.removesuffix("_gap") not in METRICS:
            raise ValueError(f"there is no metric '{self.metric}'. {nearest(self.metric, METRICS)}")
        if self.minimum is None and self.maximum is None:
            raise ValueError(f"the criterion on '{self.metric}' needs a minimum or a maximum")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError(f"the criterion on '{self.metric}' has its minimum above its maximum")
        if metric_of(self.metric).style in ("percent", "fine"):
            bounds = [bound for bound in (self.minimum, self.maximum) if bound is not None]
            if max(bounds) > 1:
                raise ValueError(f"'{self.metric}' is never above 1; write 80% as 0.8")
            if min(bounds) < -1:
                raise ValueError(f"'{self.metric}' takes no limit below -1; write -5% as -0.05")
        if self.horizon:
            Duration.parse(self.horizon, "days")
        return self

    def judge(self, estimate: Estimate) -> Verdict:
        """Met only if the whole interval is acceptable, and not met only if none of it is. Counts are exact."""
        exact = metric_of(self.metric).style == "count"
        lower, upper = (estimate.value, estimate.value) if exact else (estimate.lower, estimate.upper)
        if lower is None or upper is None:
            return "inconclusive"
        least = float("-inf") if self.minimum is None else self.minimum
        most = float("inf") if self.maximum is None else self.maximum
        if upper < least or lower > most:
            return "not met"
        return "met" if least <= lower and upper <= most else "inconclusive"
