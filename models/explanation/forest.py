"""Exact interventional Shapley values of a sum of trees whose leaves hold curves (after Lundberg et al. 2020).

A mixture of a patient and a background patient reaches a leaf only if it takes from the background every variable
on which the patient would have gone another way, and the reverse. So a row matters to a leaf only through one bit
mask, most rows share theirs, and time points enter only in a matrix product of leaf weights and leaf curves.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from ...validation.arrays import Floats, Ints, kernel
from ...validation.tasks import map_tasks
from ..parts.trees import Trees

MOST_VARIABLES_ON_A_PATH = 62
_BLOCK_ROWS = 1024
_BUFFERED_LEAVES = 64


@dataclass(frozen=True)
class LeafGame:
    """A prediction is the sum of its leaves' `curves`. `origins` gives the variable behind each column."""

    trees: Trees
    curves: Floats
    origins: Ints
    variables: int

    @cached_property
    def depth(self) -> int:
        trees, nodes, depth = self.trees, self.trees.roots, 0
        while len(nodes := nodes[trees.left[nodes] >= 0]):
            nodes, depth = np.concatenate([trees.left[nodes], trees.right[nodes]]), depth + 1
        return depth

    @property
    def fits_a_mask(self) -> bool:
        return min(self.variables, self.depth) <= MOST_VARIABLES_ON_A_PATH


def forest_shap(game: LeafGame, rows: Floats, background: Floats) -> Floats:
    """Rows by variables by times. Both matrices hold the columns that the trees receive."""
    blocks = np.array_split(rows, math.ceil(len(rows) / _BLOCK_ROWS))
    return np.concatenate(map_tasks(partial(_block, game, background), blocks))


def _block(game: LeafGame, background: Floats, rows: Floats) -> Floats:
    trees = game.trees
    column = np.where(trees.left < 0, 0, trees.feature)
    nodes = np.column_stack([trees.left, trees.right, column, game.origins[column], trees.missing_left, trees.leaf])
    values = _leaf_shap(
        np.ascontiguousarray(nodes, dtype=np.int64),
        np.array(trees.threshold, dtype=float),
        np.array(trees.roots, dtype=np.int64),
        np.array(game.curves, dtype=float, order="C"),
        np.array(trees.rounded(np.vstack([rows, background])).T, dtype=float, order="C"),
        _gains(),
        len(rows),
        game.variables,
        game.depth,
    )
    return values.transpose(1, 0, 2) / len(background)


@cache
def _gains() -> Floats:
    """By a and c: the chance that a given one of c variables comes after the rest of them and before a others."""
    sizes = range(MOST_VARIABLES_ON_A_PATH + 2)
    return np.array([[1 / (c * math.comb(a + c, c)) if c else 0.0 for c in sizes] for a in sizes])


@kernel
def _leaf_shap(
    nodes: Ints,
    thresholds: Floats,
    roots: Ints,
    curves: Floats,
    columns: Floats,
    gains: Floats,
    rows: int,
    variables: int,
    depth: int,
) -> Floats:
    """Variables by rows by times, summed over the background, which follows the first `rows` in `columns`.

    Each variable on the path owns a bit, set for a row that would have gone the other way.
    """
    everyone, times = columns.shape[1], curves.shape[1]
    found = np.zeros((variables, rows, times))
    weights, leaves = np.zeros((variables, _BUFFERED_LEAVES, rows)), np.zeros((variables, _BUFFERED_LEAVES, times))
    buffered = np.zeros(variables, np.int64)
    masks, paths = np.zeros((depth + 2, everyone), np.int64), np.zeros((depth + 2, 64), np.int64)
    waiting, lengths = np.zeros(depth + 2, np.int64), np.zeros(depth + 2, np.int64)
    slots = 64
    while slots < 4 * everyone:
        slots *= 2
    table = np.zeros(slots, np.int64)
    own, others = np.zeros((5, everyone), np.int64), np.zeros((5, everyone), np.int64)
    shares = np.zeros((64, rows))
    for root in roots:
        top, waiting[0], lengths[0] = 0, root, 0
        masks[0] = 0
        while top >= 0:
            node, length = waiting[top], lengths[top]
            if nodes[node, 0] >= 0:
                bit = 0
                while bit < length and paths[top, bit] != nodes[node, 3]:
                    bit += 1
                paths[top, bit] = nodes[node, 3]
                lengths[top] = lengths[top + 1] = max(length, bit + 1)
                for place in range(lengths[top]):
                    paths[top + 1, place] = paths[top, place]
                _split(
                    columns[nodes[node, 2]], float(thresholds[node]), nodes[node, 4], bit, masks[top], masks[top + 1]
                )
                waiting[top], waiting[top + 1] = nodes[node, 1], nodes[node, 0]
                top += 1
                continue
            own_count = _distinct(masks[top, :rows], table, own)
            other_count = _distinct(masks[top, rows:], table, others)
            _mask_shares(own, own_count, others, other_count, gains, length, shares)
            for bit in range(length):
                variable = paths[top, bit]
                slot = buffered[variable]
                for row in range(rows):
                    weights[variable, slot, row] = shares[bit, np.uint64(own[_GROUP, row])]
                for time in range(times):
                    leaves[variable, slot, time] = curves[nodes[node, 5], time]
                buffered[variable] = (slot + 1) % _BUFFERED_LEAVES
                if slot + 1 == _BUFFERED_LEAVES:
                    _add_product(found[variable], weights[variable], leaves[variable])
            top -= 1
    for variable in range(variables):
        if buffered[variable]:
            leaves[variable, buffered[variable] :] = 0.0
            _add_product(found[variable], weights[variable], leaves[variable])
    return found


@kernel
def _split(values: Floats, threshold: float, missing_left: int, bit: int, right: Ints, left: Ints) -> None:
    """From the parent's masks, which `right` holds, to those of both children."""
    flag = 1 << bit
    for row in range(len(values)):
        goes_left = not values[row] > threshold if missing_left else values[row] <= threshold
        mask = right[row]
        left[row] = mask | (0 if goes_left else flag)
        right[row] = mask | (flag if goes_left else 0)


_GROUP, _MASK, _ROWS, _BITS, _SLOT = range(5)


@kernel
def _distinct(masks: Ints, table: Ints, found: Ints) -> int:
    """Group equal masks through a hash table, which is left empty again, and give the number of groups."""
    count, last = 0, np.uint64(len(table) - 1)
    for row in range(len(masks)):
        mask = masks[row]
        slot = (np.uint64(mask) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)) & last
        while table[slot] and found[_MASK, np.uint64(table[slot] - 1)] != mask:
            slot = (slot + np.uint64(1)) & last
        if not table[slot]:
            bits, rest = 0, mask
            while rest:
                bits, rest = bits + 1, rest & (rest - 1)
            found[_MASK, count], found[_ROWS, count], found[_BITS, count], found[_SLOT, count] = mask, 0, bits, slot
            count += 1
            table[slot] = count
        group = table[slot] - 1
        found[_GROUP, row] = group
        found[_ROWS, np.uint64(group)] += 1
    for group in range(count):
        table[found[_SLOT, group]] = 0
    return count


@kernel
def _mask_shares(
    own: Ints, own_count: int, others: Ints, other_count: int, gains: Floats, length: int, shares: Floats
) -> None:
    """Each bit's share of the leaf for each group of explained rows. Masks that overlap never reach the leaf."""
    matches = np.empty(other_count + 1, np.uint64)
    gained = np.empty(length)
    for group in range(own_count):
        mask, size, count, loss = own[_MASK, group], np.uint64(own[_BITS, group]), 0, 0.0
        for other in range(other_count):
            matches[np.uint64(count)] = other
            count += (mask & others[_MASK, other]) == 0
        for bit in range(length):
            gained[bit] = 0.0
        for place in range(count):
            match = matches[place]
            other_mask, other_size = others[_MASK, match], np.uint64(others[_BITS, match])
            gain = gains[size, other_size] * others[_ROWS, match]
            loss += gains[other_size, size] * others[_ROWS, match]
            for bit in range(length):
                gained[bit] += gain if other_mask >> bit & 1 else 0.0
        for bit in range(length):
            shares[bit, group] = gained[bit] - loss * (mask >> bit & 1)


@kernel
def _add_product(total: Floats, weights: Floats, leaves: Floats) -> None:
    product = np.dot(weights.T, leaves)
    for row in range(total.shape[0]):
        for time in range(total.shape[1]):
            total[row, time] += product[row, time]
