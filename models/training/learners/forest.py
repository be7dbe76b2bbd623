"""A random forest for survival and binary outcomes, grown on binned values.

A split is scored by (O - E)^2 D / (E (D - E)): the events observed on its left against those expected from the node's
Nelson-Aalen curve, D being the node's events. This approximates the log-rank split of Ishwaran et al. (2008). With a
single time it picks the same split as the Gini index, so one kernel serves both kinds of outcome.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ....validation.arrays import Floats, Ints, kernel
from ....validation.outcome import Outcome
from ....validation.tasks import map_tasks

VALUE_BINS, TIME_BINS, TREES_PER_TASK = 255, 100, 25
ROWS_FOR_QUANTILES = 200_000


@dataclass(frozen=True)
class GrownTree:
    """A row goes to node `left` when its value, as float32, is at most `threshold`, and otherwise to the node after
    that one. A leaf has `feature` -1. `risk` holds the leaves' Kaplan-Meier risks, in the order of their nodes."""

    feature: Ints
    threshold: Floats
    left: Ints
    risk: Floats
    gain: Floats


@dataclass(frozen=True)
class _Binned:
    values: Ints
    edges: Floats
    period: Ints
    exposure: Floats
    periods: int
    reported: Ints
    outcome: Outcome


def grow_forest(
    x: Floats,
    outcome: Outcome,
    times: Floats,
    *,
    trees: int = 100,
    tried: int | None = None,
    leaf: int = 15,
    depth: int = 64,
    bootstrap: bool = True,
    seed: int = 0,
) -> list[GrownTree]:
    """`tried` columns compete at each node (by default the root of their number), and a leaf holds at least `leaf`
    distinct rows. Bootstraps draw whole patients. For a binary outcome `times` is a single zero."""
    tried = min(tried or int(np.ceil(np.sqrt(x.shape[1]))), x.shape[1])
    task = partial(_grow_trees, _bin(x, outcome, times), tried, leaf, depth, bootstrap, seed)
    batches = [range(start, min(start + TREES_PER_TASK, trees)) for start in range(0, trees, TREES_PER_TASK)]
    return [tree for batch in map_tasks(task, batches) for tree in batch]


def _bin(x: Floats, outcome: Outcome, times: Floats) -> _Binned:
    values, edges = np.empty(x.shape[::-1], np.uint8), np.full((x.shape[1], VALUE_BINS), np.inf, np.float32)
    for place in range(x.shape[1]):
        column = x[:, place].astype(np.float32)
        ordered = np.sort(column[:: max(len(column) // ROWS_FOR_QUANTILES, 1)])
        distinct = np.unique(ordered)
        below = distinct if len(distinct) <= VALUE_BINS else np.unique(_spread(ordered, VALUE_BINS))
        below = below[below < distinct[-1]][: VALUE_BINS - 1]
        above = distinct[np.searchsorted(distinct, below, side="right")]
        middle = below / 2 + above / 2
        edges[place, : len(below)] = np.where(middle < above, middle, below)
        values[place] = np.searchsorted(edges[place, : len(below)], column)
    event_times = np.sort(outcome.time[outcome.status == 1])
    grid = np.union1d(_spread(event_times, TIME_BINS), times)
    period = np.minimum(np.searchsorted(grid, outcome.time), len(grid) - 1)
    # A censored row is at risk for the share of its period's events that it outlived.
    passed = np.append(0, np.searchsorted(event_times, grid, side="right"))
    outlived = np.searchsorted(event_times, outcome.time, side="right") - passed[period]
    exposure = np.where(outcome.status == 1, 1.0, outlived / np.maximum(np.diff(passed), 1)[period])
    return _Binned(values, edges, period, exposure, len(grid), np.searchsorted(grid, times), outcome)


def _spread(ordered: Floats, count: int) -> Floats:
    """That many evenly ranked values, ending with the last."""
    return ordered[np.ceil(np.arange(1, count + 1) * len(ordered) / count).astype(int) - 1] if len(ordered) else ordered


def _grow_trees(
    data: _Binned, tried: int, leaf: int, depth: int, bootstrap: bool, seed: int, numbers: range
) -> list[GrownTree]:
    outcome, grown = data.outcome, []
    patient = np.unique(outcome.patient, return_inverse=True)[1]
    patients, event = patient.max() + 1, (outcome.status == 1).astype(float)
    for number in numbers:
        random, counts = np.random.default_rng([seed, number]), outcome.weight
        if bootstrap:
            counts = counts * np.bincount(random.integers(patients, size=patients), minlength=patients)[patient]
        rows = np.flatnonzero(counts)
        draws = random.random((2 * (len(rows) // leaf) + 1, tried))
        feature, cut, left, risk, gain = _grow(
            data.values,
            data.period,
            data.exposure,
            event,
            counts,
            rows,
            draws,
            data.periods,
            data.reported,
            leaf,
            depth,
        )
        threshold = np.where(feature < 0, 0.0, data.edges[feature, cut].astype(float))
        grown.append(GrownTree(feature.copy(), threshold, left.copy(), risk.copy(), gain))
    return grown


@kernel
def _grow(
    values: Ints,
    period: Ints,
    exposure: Floats,
    event: Floats,
    counts: Floats,
    rows: Ints,
    draws: Floats,
    periods: int,
    reported: Ints,
    leaf: int,
    deepest: int,
) -> tuple:
    """Grow one tree breadth first, reordering `rows` so that each node's lie together."""
    most, columns = len(draws), np.arange(len(values))
    feature, cut, left = np.full(most, -1), np.zeros(most, np.int64), np.full(most, -1)
    first, last, depth = np.zeros(most, np.int64), np.full(most, len(rows)), np.zeros(most, np.int64)
    risk, gain = np.empty((most // 2 + 1, len(reported))), np.zeros(len(values))
    observed, expected = np.empty(len(rows)), np.empty(len(rows))
    curves, histogram = np.zeros((4, periods + 1)), np.zeros((256, 3))
    nodes, node, leaves = 1, 0, 0
    while node < nodes:
        own = rows[first[node] : last[node]]
        events = _node_curves(own, period, exposure, event, counts, curves)
        best = 1e-9
        if len(own) >= 2 * leaf and depth[node] < deepest and events > 0:
            for place in range(len(own)):
                row = own[place]
                observed[place] = counts[row] * event[row]
                expected[place] = counts[row] * (curves[1, period[row]] + exposure[row] * curves[0, period[row]])
            for attempt in range(draws.shape[1]):
                other = attempt + int(draws[node, attempt] * (len(columns) - attempt))
                columns[attempt], columns[other] = columns[other], columns[attempt]
                score, at = _best_cut(values[columns[attempt]], own, observed, expected, events, leaf, histogram)
                if score > best:
                    best, feature[node], cut[node] = score, columns[attempt], at
        if feature[node] < 0:
            for place in range(len(reported)):
                risk[leaves, place] = 1 - curves[2, reported[place]]
            leaves += 1
        else:
            # With one period, the score times the event rate is the fall in Gini impurity.
            gain[feature[node]] += best * (curves[0, 0] if periods == 1 else 1.0)
            column, kept = values[feature[node]], 0
            for place in range(len(own)):
                row = own[place]
                own[place] = own[kept]
                own[kept] = row
                kept += column[row] <= cut[node]
            left[node] = nodes
            first[nodes], last[nodes] = first[node], first[node] + kept
            first[nodes + 1], last[nodes + 1] = first[node] + kept, last[node]
            depth[nodes] = depth[nodes + 1] = depth[node] + 1
            nodes += 2
        node += 1
    return feature[:nodes], cut[:nodes], left[:nodes], risk[:leaves], gain


@kernel
def _node_curves(rows: Ints, period: Ints, exposure: Floats, event: Floats, counts: Floats, curves: Floats) -> float:
    """Fill `curves` with each period's hazard, the hazard before it and survival after it. Returns the events."""
    hazard, before, survival, ending = curves[0], curves[1], curves[2], curves[3]
    for step in range(len(hazard)):
        hazard[step] = before[step] = ending[step] = 0.0
    for row in rows:
        hazard[period[row]] += counts[row] * event[row]
        before[period[row]] += counts[row] * exposure[row]
        ending[period[row]] += counts[row]
    later = events = 0.0
    for step in range(len(hazard) - 1, -1, -1):
        if hazard[step] > 0:
            events += hazard[step]
            hazard[step] /= later + before[step]
        later += ending[step]
    total, surviving = 0.0, 1.0
    for step in range(len(hazard)):
        before[step] = total
        total += hazard[step]
        surviving *= 1 - hazard[step]
        survival[step] = surviving
    return events


@kernel
def _best_cut(
    column: Ints, rows: Ints, observed: Floats, expected: Floats, events: float, leaf: int, histogram: Floats
) -> tuple[float, int]:
    """The best score of one column and the last bin on its left. Leaves the histogram empty again."""
    low, high = 255, 0
    for place in range(len(rows)):
        value = np.int64(column[rows[place]])
        histogram[value, 0] += observed[place] - expected[place]
        histogram[value, 1] += expected[place]
        histogram[value, 2] += 1
        low, high = min(low, value), max(high, value)
    best = excess = due = size = 0.0
    at = 0
    for value in range(low, high + 1):
        excess, due, size = excess + histogram[value, 0], due + histogram[value, 1], size + histogram[value, 2]
        histogram[value, 0] = histogram[value, 1] = histogram[value, 2] = 0.0
        variance = due * (events - due)
        if excess * excess > best * variance and leaf <= size <= len(rows) - leaf and variance > 1e-9:
            best, at = excess * excess / variance, value
    return best * events, at
