"""Keeps a curve from revealing a small count: the step between two of its points is a number of patients."""

from bisect import bisect, insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...validation.arrays import Flags, Floats, Ints
from ...validation.outcome import CASE, COMPETING, Outcome
from ..privacy import Privacy


@dataclass(frozen=True)
class Side:
    """One kind of patient, such as the cases, in the order of a prediction. `patient` is None unless rows repeat."""

    values: Floats
    patient: Ints | None = None
    most_rows: int = 1

    @classmethod
    def of(cls, outcome: Outcome, values: Floats, rows: Flags) -> "Side":
        if outcome.independent:
            return cls(np.sort(values[rows]))
        order, patient = np.argsort(values[rows]), outcome.patient[rows]
        return cls(values[rows][order], patient[order], int(np.bincount(patient, minlength=1).max()))

    def is_small_between(self, privacy: Privacy, low: float, high: float) -> bool:
        start, stop = np.searchsorted(self.values, [low, high])
        if self.patient is None:
            return privacy.is_small(stop - start)
        return privacy.is_small(len(np.unique(self.patient[start:stop][: privacy.min_cell * self.most_rows])))


def sides_of(outcome: Outcome, horizon: float | None, values: Floats, rows: Ints | Flags | None = None) -> list[Side]:
    """The cases and the controls, of all rows or of some."""
    if rows is not None:
        outcome, values = outcome.take(rows), values[rows]
    state = outcome.state_at(horizon)
    return [Side.of(outcome, values, side) for side in (state == CASE, state >= COMPETING)]


def safe_cuts(privacy: Privacy, sides: Sequence[Side], wanted: Iterable[float]) -> list[float]:
    """In rising order, cuts that leave no small number of any side between, below or above them. Where two are too
    near, the one wanted later gives way. A value at a cut is above it."""
    cuts = [-np.inf, np.inf]
    for cut in dict.fromkeys(map(float, wanted)):
        above = bisect(cuts, cut)
        bands = (cuts[above - 1], cut), (cut, cuts[above])
        if not any(side.is_small_between(privacy, *band) for side in sides for band in bands):
            insort(cuts, cut)
    return cuts[1:-1]


def safe_times(privacy: Privacy, outcome: Outcome, groups: Sequence[Flags], wanted: Sequence[float]) -> list[float]:
    """The same for times: no group has a small number of events before or between them."""
    events = (outcome.status == CASE) & (outcome.time <= max(wanted))
    # On the negated scale, an event at a time counts as having happened by it.
    sides = [Side.of(outcome, -outcome.time, events & group) for group in groups]
    return [-cut for cut in reversed(safe_cuts(privacy, sides, (-time for time in wanted)))]
