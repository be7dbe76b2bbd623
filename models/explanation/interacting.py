"""Exact Shapley values of a link function of a sum in which a few variables share terms.

The method is that of `additive`, with one factor for each block of variables that interact. Only the coalitions
within a block are enumerated.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...validation.arrays import Flags, Floats, Ints
from ...validation.tasks import map_tasks
from .additive import AdditiveGame, Link
from .mixtures import Mixtures, coalitions_of, pieces

# Pairs of a patient and a background patient whose products fit in the cache.
_PAIRS = 500


@dataclass(frozen=True)
class _Block:
    """At each node q of the quadrature, `chance` is that of each coalition when a member is in with probability q,
    and `slope` (members by nodes by coalitions) its derivative by one member's probability, times the node's weight."""

    members: list[int]
    own: Flags
    chance: Floats
    slope: Floats

    @classmethod
    def of(cls, members: list[int], variables: int) -> "_Block":
        nodes, weights = np.polynomial.legendre.leggauss((variables + 1) // 2)
        inside, own = coalitions_of(len(members)), np.zeros((variables, 2 ** len(members)), bool)
        own[members] = inside
        each = (1 + np.where(inside, 1, -1)[:, None] * nodes[:, None]) / 2
        chance = each.prod(axis=0)
        return cls(members, own, chance, np.where(inside, 1, -1)[:, None] * chance / each * weights[:, None] / 2)


def interacting_shap(scores: Mixtures, members: list[list[int]], offsets: Floats, link: Link) -> Floats:
    """Rows by variables by times, for risk = link(score + offset). No term of the score spans two lists of members."""
    task = partial(_rows, scores, [_Block.of(block, scores.variables) for block in members], offsets, link)
    return np.concatenate(map_tasks(task, pieces(scores.explained, _PAIRS // scores.background)))


def _rows(scores: Mixtures, blocks: list[_Block], offsets: Floats, link: Link, rows: Ints) -> Floats:
    others, shape = np.arange(scores.background), (len(rows), scores.variables, len(offsets))
    mixed = [scores.between(rows, others, b.own[:, None]).reshape(len(rows) * len(others), -1).T for b in blocks]
    start, changes = mixed[0][0], [found - found[0] for found in mixed]
    if not all(np.isfinite(change).all() for change in changes):
        return np.full(shape, np.nan)
    ends = np.array([[start + sum(end(change, axis=0) for change in changes)] for end in (np.min, np.max)])
    game = AdditiveGame(ends[0].T, ends[1].T, offsets, link)
    spectrum = np.array([_product_shap(blocks, start, changes, frequency) for frequency in game.frequencies])
    spectrum = spectrum.reshape(*spectrum.shape[:2], len(rows), -1).mean(axis=3)
    values = np.real(np.tensordot(spectrum, game.waves, axes=(0, 0)))
    for block, change in zip(blocks, changes, strict=True):
        of_score = (block.slope.sum(axis=1) @ change).reshape(len(block.members), len(rows), -1).mean(axis=2)
        values[block.members] += of_score[:, :, None] / game.period
    return values.transpose(1, 0, 2) * np.isfinite(offsets)


def _product_shap(blocks: list[_Block], start: Floats, changes: list[Floats], frequency: float) -> np.ndarray:
    """Shapley values of exp(i frequency score), by variable and pair."""
    turns = [np.exp(1j * frequency * change) for change in changes]
    factors = [block.chance @ turn for block, turn in zip(blocks, turns, strict=True)]
    before = [np.broadcast_to(np.exp(1j * frequency * start), factors[0].shape)]
    for factor in factors[:-1]:
        before.append(before[-1] * factor)
    found, after = np.empty((len(blocks[0].own), len(start)), complex), 1.0
    for block, turn, factor, earlier in reversed([*zip(blocks, turns, factors, before, strict=True)]):
        found[block.members] = (block.slope.transpose(0, 2, 1) @ (earlier * after) * turn).sum(axis=1)
        after = after * factor
    return found
