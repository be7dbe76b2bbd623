"""A committee's acceptance criteria, and how an estimate is judged against one."""

import re
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ...data.errors import nearest
from ...data.specifications import Specification
from ...validation.estimate import Estimate
from ..metrics import METRICS

Verdict = Literal["met", "not met", "inconclusive"]


class Criterion(Specification):
    """Also written as text: 'auc >= 0.7' or '0.8 <= oe_ratio <= 1.25'."""

    metric: str
    minimum: float | None = None
    maximum: float | None = None
    scope: Literal["overall", "subgroups"] = Field(
        default="overall", description=("The whole cohort, or every subgroup.")
    )

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        found = re.fullmatch(r"(?:([-\d.]+)<=)?([a-z]\w*)(?:>=([-\d.]+)|<=([-\d.]+))?", given.replace(" ", ""))
        if not found or (found[1] and found[3]):
            raise ValueError(f"write '{given}' like 'auc >= 0.7' or '0.8 <= oe_ratio <= 1.25'")
        return {"metric": found[2], "minimum": found[1] or found[3], "maximum": found[4]}

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.metric not in METRICS:
            raise ValueError(f"there is no metric '{self.metric}'. {nearest(self.metric, METRICS)}")
        if self.minimum is None and self.maximum is None:
            raise ValueError(f"the criterion on '{self.metric}' needs a minimum or a maximum")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError(f"the criterion on '{self.metric}' has its minimum above its maximum")
        return self

    def judge(self, estimate: Estimate) -> Verdict:
        """Met only if the whole interval is acceptable, and not met only if none of it is. Counts are exact."""
        exact = METRICS[self.metric].style == "count"
        lower, upper = (estimate.value, estimate.value) if exact else (estimate.lower, estimate.upper)
        if lower is None or upper is None:
            return "inconclusive"
        least = float("-inf") if self.minimum is None else self.minimum
        most = float("inf") if self.maximum is None else self.maximum
        if upper < least or lower > most:
            return "not met"
        return "met" if least <= lower and upper <= most else "inconclusive"
