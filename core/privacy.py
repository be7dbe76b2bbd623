"""Suppression of small counts, and of the figures from which they could be worked out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..validation.estimate import Estimate

SUPPRESSED = Estimate(None, reason="Suppressed: it would reveal a small count.")


@dataclass(frozen=True)
class Count:
    """A number of patients: exact, or a range that hides a small one."""

    low: int
    high: int

    @property
    def exact(self) -> int | None:
        return self.low if self.low == self.high else None

    def __add__(self, other: "Count") -> "Count":
        return Count(self.low + other.low, self.high + other.high)

    def __str__(self) -> str:
        return f"{self.low:,}" if self.low == self.high else f"{self.low:,} to {self.high:,}"


@dataclass(frozen=True)
class Privacy:
    min_cell: int

    def is_small(self, *counts: float) -> bool:
        """Whether any count is from 1 to just below the minimum. Zero reveals no one."""
        return any(0 < count < self.min_cell for count in counts)

    def count(self, count: int) -> Count:
        return Count(1, max(self.min_cell - 1, 2)) if self.is_small(count) else Count(count, count)

    def parts(self, counts: Sequence[int], keep: int | None = None) -> list[Count]:
        """Counts whose total is published. A lone small one could be had by subtraction, so the smallest of the
        others (sparing the one at `keep` if possible) becomes a range too."""
        shown = [self.count(count) for count in counts]
        small = [place for place, count in enumerate(counts) if self.is_small(count)]
        others = [place for place, count in enumerate(counts) if count >= max(self.min_cell, 1)]
        if len(small) == 1 and others:
            partner = min(others, key=lambda place: (place == keep, counts[place]))
            both = counts[partner] + counts[small[0]]
            shown[partner] = Count(both - shown[small[0]].high, both - 1)
        return shown
