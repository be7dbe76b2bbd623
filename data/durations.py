"""Lengths of time, such as a horizon of 5y against follow-up in days."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from .errors import InputError

TimeUnit = Literal["hours", "days", "months", "years"]
DAYS: dict[TimeUnit, float] = {"hours": 1 / 24, "days": 1.0, "months": 365.25 / 12, "years": 365.25}
# 1,825 days, 1,826 days and 5 years are one horizon; 30 days and 1 month are not.
SAME_TIME = 1e-3
ROUNDING = 1e-6
"""A relative error that covers times stored in single precision, as Stata's are by default."""

_SPELLINGS: dict[str, TimeUnit] = {
    **{spelling: unit for unit in DAYS for spelling in (unit, unit[:-1], unit[0])},
    **dict.fromkeys(("hr", "hrs"), "hours"),
    **dict.fromkeys(("mo", "mos"), "months"),
    **dict.fromkeys(("yr", "yrs"), "years"),
}


@dataclass(frozen=True)
class Duration:
    amount: float
    unit: TimeUnit

    @classmethod
    def parse(cls, text: str | float, unit: TimeUnit | None) -> "Duration":
        """Read '30d', '5 years', or a bare number in the given unit."""
        found = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([a-z]*)", str(text).strip().lower())
        if not found or not 0 < float(found[1]) < math.inf or (found[2] and found[2] not in _SPELLINGS):
            raise InputError(f"The horizon '{text}' is not a length of time above zero. Write it like 30d or 5y.")
        named: TimeUnit | None = _SPELLINGS[found[2]] if found[2] else unit
        if named is None:
            raise InputError(f"The horizon '{text}' has no unit. Write it like 30d or 5y.")
        return cls(float(found[1]), named)

    def to(self, unit: TimeUnit) -> float:
        """The amount in another unit, without the rounding dust that would move a patient across the horizon."""
        return self.amount if unit == self.unit else float(f"{self.amount * DAYS[self.unit] / DAYS[unit]:.15g}")

    def matches(self, other: "Duration") -> bool:
        return math.isclose(self.to("days"), other.to("days"), rel_tol=SAME_TIME)

    def __str__(self) -> str:
        return f"{self.amount:,.6g} {self.unit[:-1] if self.amount == 1 else self.unit}"
