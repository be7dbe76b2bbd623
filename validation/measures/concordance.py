"""Harrell's and Uno's concordance on follow-up cut at the horizon."""

import numpy as np

from ..arrays import Floats, Ints, kernel, ratio
from ..estimate import wald
from ..outcome import Draw
from .measure import Analytic, Measure, Subject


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

    def obstacle(self) -> str | None:
        return None if len(self.events) else "No patient had the event."

    def compute(self, draw: Draw) -> Floats:
        below, later = self._partners(draw.counts)
        counts = draw.counts[self.events]
        uno = np.divide(draw.weights[self.events] ** 2, counts, out=np.zeros_like(counts), where=counts > 0)
        return np.array([ratio((weight * below).sum(axis=0), (weight * later).sum(axis=0)) for weight in (counts, uno)])

    def analytic(self, values: Floats) -> list[Analytic]:
        rank, events = self.subject.rank, self.events
        below, later = self._partners(self.window.whole.counts)
        weights = np.column_stack([np.ones(len(events)), self.window.censoring_weight[events] ** 2])
        # The same kernel, with time and rank reversed, finds the earlier events that outrank each row.
        earlier_events = np.searchsorted(self.first_later, np.arange(len(rank)), side="right")
        flipped = rank.max() - rank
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

    def _partners(self, counts: Floats) -> tuple[Floats, Floats]:
        rank = self.subject.rank
        return _weight_ranked_below(rank, counts, rank[self.events], self.first_later)


@kernel
def _weight_ranked_below(rank: Ints, weights: Floats, query_rank: Ints, first: Ints) -> tuple[Floats, Floats]:
    """For each query, among the rows from `first` on: the weight ranked below it (ties a half), and all weight.

    `first` never decreases, so one backward pass with a Fenwick tree over ranks answers every query.
    """
    lanes, size = weights.shape[1], max(rank.max(), query_rank.max()) + 1
    tree, equal, total = np.zeros((size + 1, lanes)), np.zeros((size, lanes)), np.zeros(lanes)
    below, everyone = np.empty((len(first), lanes)), np.empty((len(first), lanes))
    row = len(rank)
    for query in range(len(first) - 1, -1, -1):
        while row > first[query]:
            row -= 1
            node = rank[row] + 1
            for lane in range(lanes):
                equal[node - 1, lane] += weights[row, lane]
                total[lane] += weights[row, lane]
            while node <= size:
                for lane in range(lanes):
                    tree[node, lane] += weights[row, lane]
                node += node & -node
        node = query_rank[query]
        for lane in range(lanes):
            below[query, lane] = equal[node, lane] / 2
            everyone[query, lane] = total[lane]
        while node > 0:
            for lane in range(lanes):
                below[query, lane] += tree[node, lane]
            node -= node & -node
    return below, everyone
