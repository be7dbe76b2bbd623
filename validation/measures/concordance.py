"""Harrell's and Uno's concordance on follow-up cut at the horizon."""

import numba
import numpy as np

from ..arrays import Floats, Ints, kernel, ratio
from ..estimate import Estimate, wald
from ..outcome import Draw
from .measure import Analytic, Measure, Name, Subject
from .separation import is_separated, score_limits


class Concordance(Measure):
    """Pairs are an event with anyone of a later time, or censored at the same time; equal predictions count a half.

    Uno's C (Uno et al. 2011) weights each pair by 1/G(T-)^2. Limits are the infinitesimal jackknife with G taken
    as fixed, as in R's survival::concordance.
    """

    needs = "ranking"
    kinds = ("survival",)
    metrics = ("c_harrell", "c_uno")
    undefined = "No two patients can be compared."

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.events = np.flatnonzero(self.window.case)
        times = self.window.time[self.events]
        self.first_later = self.events[np.searchsorted(times, times, side="right") - 1] + 1
        self.places = _places_among(subject.values, subject.values[self.events])

    def obstacle(self) -> str | None:
        return None if len(self.events) else "No patient had the event."

    def compute(self, draw: Draw) -> Floats:
        below, later = self._partners(draw.counts)
        counts, weights = draw.counts[self.events], draw.weights[self.events]
        uno = weights * weights / np.maximum(counts, 1e-300)
        totals = np.array([[np.einsum("ij,ij->j", w, pairs) for w in (counts, uno)] for pairs in (below, later)])
        return ratio(totals[0], totals[1])

    def analytic(self, values: Floats) -> list[Analytic]:
        events = self.events
        below, later = self._partners(self.window.whole.counts)
        weights = np.column_stack([np.ones(len(events)), self.window.censoring_weight[events] ** 2])
        # The same kernel, with time and rank reversed, finds the earlier events that outrank each row.
        earlier_events = np.searchsorted(self.first_later, np.arange(len(self.places)), side="right")
        flipped = self.places[events].max() + 1 - self.places
        above, earlier = _weight_ranked_below(
            flipped[events][::-1].copy(), weights[::-1].copy(), flipped[::-1].copy(), len(events) - earlier_events[::-1]
        )
        influence = (above - values * earlier)[::-1]
        influence[events] += weights * (below - values * later)
        influence = ratio(influence, (weights * later).sum(axis=0))
        return [
            Analytic(wald(value, float(np.linalg.norm(column)), "infinitesimal jackknife", (0, 1)), column)
            for value, column in zip(values, influence.T, strict=True)
        ]

    def refine(self, name: Name, estimate: Estimate) -> Estimate:
        """The AUC's limits count only pairs of a case and a control, so for a C they err on the wide side."""
        if not is_separated(estimate):
            return estimate
        return score_limits(estimate, *map(self.window.patients, (self.window.case, self.window.control)))

    def _partners(self, counts: Floats) -> tuple[Floats, Floats]:
        return _weight_ranked_below(self.places, counts, self.places[self.events], self.first_later)


def _places_among(values: Floats, marks: Floats) -> Ints:
    """Twice the number of distinct marks below each value, plus one if it equals a mark. Only a value's place among
    the events matters, and there are far fewer such places than ranks."""
    distinct, order = np.unique(marks), np.argsort(values)
    places, ordered = np.empty(len(values), np.int64), values[order]
    places[order] = np.searchsorted(distinct, ordered, side="left") + np.searchsorted(distinct, ordered, side="right")
    return places


@numba.njit(inline="always")
def _add(target: Floats, source: Floats) -> None:
    for lane in range(len(target)):
        target[lane] += source[lane]


@kernel
def _weight_ranked_below(place: Ints, weights: Floats, query: Ints, first: Ints) -> tuple[Floats, Floats]:
    """For each query, among the rows from `first` on: the weight placed below it (ties a half), and all weight.

    `first` never decreases, so one backward pass with a Fenwick tree answers every query. Node k of the tree takes
    the places 2k - 3 and 2k - 2, so the first p // 2 + 1 nodes hold all that is below the place p.
    """
    lanes, size = weights.shape[1], max(place.max(), query.max()) // 2 + 2
    tree, equal, total = np.zeros((size + 1, lanes)), np.zeros((size, lanes)), np.zeros(lanes)
    below, everyone = np.empty((len(first), lanes)), np.empty((len(first), lanes))
    row, built = len(place), False
    for number in range(len(first) - 1, -1, -1):
        while row > first[number]:
            row -= 1
            weight, node = weights[row], (place[row] + 3) // 2
            _add(total, weight)
            if place[row] % 2:
                _add(equal[place[row] // 2], weight)
            while node <= size:
                _add(tree[node], weight)
                node += node & -node if built else size
        if not built:
            # The rows that outlast every event went into single nodes, and are passed up the tree all at once.
            built = True
            for node in range(1, size):
                if node + (node & -node) <= size:
                    _add(tree[node + (node & -node)], tree[node])
        found, half, node = below[number], equal[query[number] // 2], query[number] // 2 + 1
        share = query[number] % 2 / 2
        for lane in range(lanes):
            found[lane] = half[lane] * share
            everyone[number, lane] = total[lane]
        while node > 0:
            _add(found, tree[node])
            node -= node & -node
    return below, everyone
