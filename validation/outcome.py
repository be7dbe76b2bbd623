"""Binary, survival and competing-risk outcomes, and who counts as a case or a control at a horizon."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Flags, Floats, Ints, kernel, ratio, sum_after

Kind = Literal["binary", "survival", "competing"]
LOST, CASE, COMPETING, EVENT_FREE = 0, 1, 2, 3


@dataclass(frozen=True)
class Outcome:
    """One row per observation. `status` is 0 (no event, or censored), 1 (the event) or 2 (a competing event).

    Rows that share a `patient` number are resampled together. `independent` is false when rows repeat or
    carry sampling weights, and then every limit comes from resampling.
    """

    kind: Kind
    status: Ints
    time: Floats
    patient: Ints
    weight: Floats
    independent: bool

    @classmethod
    def of(
        cls,
        status: ArrayLike,
        time: ArrayLike | None = None,
        *,
        competing: bool = False,
        patient: ArrayLike | None = None,
        weight: ArrayLike | None = None,
    ) -> "Outcome":
        """Build an outcome: binary without times, and competing when asked or when any status is 2."""
        codes = np.asarray(status, dtype=np.int64)
        rows = len(codes)
        kind: Kind = "binary" if time is None else "competing" if competing or (codes == 2).any() else "survival"
        patients = np.arange(rows) if patient is None else np.unique(np.asarray(patient), return_inverse=True)[1]
        return cls(
            kind=kind,
            status=codes,
            time=np.zeros(rows) if time is None else np.asarray(time, dtype=float),
            patient=patients.astype(np.int64, copy=False),
            weight=np.ones(rows) if weight is None else np.asarray(weight, dtype=float),
            independent=weight is None and patients.max(initial=-1) == rows - 1,
        )

    def __len__(self) -> int:
        return len(self.status)

    def take(self, rows: Ints | Flags) -> "Outcome":
        """The same outcome on other rows: a subgroup, a site, a fold."""
        return replace(
            self, status=self.status[rows], time=self.time[rows], patient=self.patient[rows], weight=self.weight[rows]
        )

    @cached_property
    def _by_time(self) -> Ints:
        """Sorted once for every horizon: the rows that have ended by any of them come first."""
        rows = np.concatenate([np.flatnonzero(self.status == code) for code in (CASE, COMPETING, LOST)])
        return rows if self.kind == "binary" else rows[np.argsort(self.time[rows], kind="stable")]

    def state_at(self, horizon: float | None) -> Ints:
        """LOST, CASE, COMPETING or EVENT_FREE for each row. Censoring at exactly the horizon is event-free."""
        end = 0.0 if horizon is None else horizon
        ended = np.where(self.status > 0, self.time <= end, self.time < end)
        return np.where(ended, self.status, EVENT_FREE)

    def at(self, horizon: float | None) -> "Window":
        """Cut follow-up at the horizon (None for a binary outcome) and sort it, events before censorings."""
        if (horizon is None) != (self.kind == "binary"):
            raise ValueError("A time-to-event outcome needs a horizon, and a binary outcome takes none.")
        state = self.state_at(horizon)
        ended = self._by_time[: np.count_nonzero(state != EVENT_FREE)]
        order = np.concatenate([ended, np.flatnonzero(state == EVENT_FREE)])
        time = np.minimum(self.time[order], horizon or 0.0)
        return Window(self.kind, order, state[order], time, self.patient[order], self.weight[order], self.independent)


@dataclass(frozen=True)
class Window:
    """An outcome cut at one horizon, with its rows in time order. `order` gives their places in the outcome.

    Taking tied rows one at a time, events first, telescopes to the Kaplan-Meier factors, so no kernel that
    estimates a curve needs to know about ties.
    """

    kind: Kind
    order: Ints
    state: Ints
    time: Floats
    patient: Ints
    weight: Floats
    independent: bool

    def __len__(self) -> int:
        return len(self.state)

    @cached_property
    def case(self) -> Flags:
        return self.state == CASE

    @cached_property
    def lost(self) -> Flags:
        return self.state == LOST

    @cached_property
    def control(self) -> Flags:
        return self.state >= COMPETING

    @cached_property
    def whole(self) -> "Draw":
        """The cohort as it is: the resample in which every row counts once."""
        return self.draw(self.weight[:, None])

    @cached_property
    def censoring_weight(self) -> Floats:
        """1/G(T-) for an event, 1/G(h-) for a row that reaches the horizon, and 0 for a lost one."""
        return self.whole.weights[:, 0] / self.weight

    @property
    def reaches_horizon(self) -> bool:
        """False when the last patient was lost, which leaves the risk at the horizon unknown."""
        return len(self) > 0 and not self.lost[-1]

    def patients(self, rows: Flags) -> int:
        """How many patients have one of these rows."""
        return int(np.count_nonzero(rows if self.independent else np.bincount(self.patient[rows])))

    def take(self, rows: Flags) -> "Window":
        """Keep some rows, still sorted."""
        fields = ("order", "state", "time", "patient", "weight")
        return replace(self, **{name: getattr(self, name)[rows] for name in fields})

    def draw(self, counts: Floats) -> "Draw":
        """Re-estimate the censoring weights under each column of counts."""
        counts = np.ascontiguousarray(counts)
        weights, total, cases = _redistribute_lost(self.state, counts)
        return Draw(counts, weights, total, ratio(cases, total))

    def derivative(self, values: Floats | Flags) -> Floats:
        """How sum(weight x censoring weight x values) moves with each row's weight, G being re-estimated."""
        return with_censoring_term(self.censoring_weight * values, self.weight, self.lost)

    def pseudo_values(self) -> Floats:
        """Leave-one-out Aalen-Johansen pseudo-values at the horizon, all in one pass (Andersen and Perme 2010).

        With sampling weights, leaving a row out has no exact meaning and the infinitesimal form is used.
        """
        rows = len(self)
        if rows < 2 or (self.weight != 1).any():
            return self.derivative(self.case)
        remaining = np.arange(rows - 1, -1, -1.0)
        growth = np.where(self.lost, (remaining + 1) / np.maximum(remaining, 1), 1)
        growth_without_one = np.where(self.lost, remaining / np.maximum(remaining - 1, 1), 1)
        weight_without_one = np.append(1.0, np.cumprod(growth_without_one)[:-1])
        mass, earlier = self.case * self.censoring_weight, self.case * weight_without_one
        without = np.cumsum(earlier) - earlier + weight_without_one * sum_after(mass) / np.cumprod(growth)
        return mass.sum() - without


@dataclass(frozen=True)
class Draw:
    """A block of resamples, one per column: row counts, counts times censoring weights, and their totals."""

    counts: Floats
    weights: Floats
    total: Floats
    observed: Floats


@kernel
def _redistribute_lost(state: Ints, counts: Floats) -> tuple[Floats, Floats, Floats]:
    """Pass each lost row's weight to the rows after it (Efron 1967), which equals weighting by 1/G."""
    rows, lanes = counts.shape
    weights = np.empty((rows, lanes))
    total, cases, inverse = np.zeros(lanes), np.zeros(lanes), np.ones(lanes)
    for row in range(rows - 1, -1, -1):
        for lane in range(lanes):
            weights[row, lane] = total[lane]
            total[lane] += counts[row, lane]
    for row in range(rows):
        if state[row] == LOST:
            for lane in range(lanes):
                remaining = weights[row, lane]
                inverse[lane] *= 1 + counts[row, lane] / remaining if remaining > 0 else 1.0
                weights[row, lane] = 0.0
        else:
            is_case = 1.0 if state[row] == CASE else 0.0
            for lane in range(lanes):
                weights[row, lane] = counts[row, lane] * inverse[lane]
                cases[lane] += is_case * weights[row, lane]
    return weights, total, cases


@kernel
def with_censoring_term(terms: Floats, weight: Floats, lost: Flags) -> Floats:
    """A lost row raises the weights of all after it; a row that outlasts a loss lowers them."""
    passed, found = np.zeros(len(terms)), terms.copy()
    later = remaining = 0.0
    for row in range(len(terms) - 1, -1, -1):
        if lost[row] and remaining > 0:
            own = later / (remaining + weight[row])
            found[row] += own
            passed[row] = own - later / remaining
        later += weight[row] * terms[row]
        remaining += weight[row]
    total = 0.0
    for row in range(len(terms)):
        found[row] += total
        total += passed[row]
    return found
