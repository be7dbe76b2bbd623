"""Decision trees as flat arrays: boosters, forests of probabilities and survival forests."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from ...validation.arrays import Floats, Ints, kernel
from .part import Estimator, FlagArray, FloatArray, IntArray, Part, require, require_times, require_vectors

_ROWS_TOGETHER = 128
_STEPS_TOGETHER = 2


class Trees(Part):
    """The nodes of all trees in one numbering, in which a child comes after its parent and a tree after its root.

    `left` and `right` are -1 at a leaf. A row goes left if x[feature] <= threshold, or if it is NaN and
    `missing_left`. With `single`, x is first rounded to 32 bits, as scikit-learn and XGBoost do.
    """

    kind = "trees"
    roots: IntArray
    left: IntArray
    right: IntArray
    feature: IntArray
    threshold: FloatArray
    missing_left: FlagArray
    single: bool = False

    @classmethod
    def joined(cls, trees: Sequence[tuple[Ints, Ints, Ints, Floats, Ints]], *, single: bool) -> "Trees":
        """From each tree's left, right, feature, threshold and missing_left, its nodes numbered from 0."""
        sizes = [len(tree[0]) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, feature, threshold, missing_left = (np.concatenate(arrays) for arrays in zip(*trees, strict=True))
        shift, leaf = np.repeat(roots, sizes), left < 0
        return cls(
            roots=roots,
            left=np.where(leaf, -1, left + shift),
            right=np.where(leaf, -1, right + shift),
            feature=np.where(leaf, 0, feature),
            threshold=np.where(leaf, 0, threshold).astype(float),
            missing_left=missing_left,
            single=single,
        )

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require_vectors(self.left, self.right, self.feature, self.threshold, self.missing_left)
        inner = np.flatnonzero(self.left >= 0)
        children = np.array([self.left[inner], self.right[inner]])
        require(self.roots.ndim == 1 and len(self.roots) and (self.feature[inner] >= 0).all(), "its trees are damaged")
        reached = np.concatenate([self.roots, children.ravel()])
        inside = (children > inner).all() and reached.min() >= 0 and reached.max() < len(self.left)
        require(inside and np.bincount(reached).max() == 1, "its trees are damaged")
        return self

    @cached_property
    def leaf(self) -> Ints:
        """Each node's number among the leaves, which are counted in node order; -1 for a split."""
        return np.where(self.left < 0, np.cumsum(self.left < 0) - 1, -1)

    @cached_property
    def leaves(self) -> int:
        return int((self.left < 0).sum())

    @cached_property
    def width(self) -> int:
        """The number of columns that it needs."""
        return int(self.feature[self.left >= 0].max(initial=-1)) + 1

    def rounded(self, x: Floats) -> Floats:
        """The values that the splits compare."""
        with np.errstate(over="ignore"):
            return np.ascontiguousarray(x.astype(np.float32) if self.single else x, dtype=float)

    def total(self, x: Floats, values: Floats, start: float = 0.0) -> Floats:
        """For each row, the sum over trees of its leaf's row of `values`, in the precision that they have."""
        require(x.shape[1] >= max(self.width, 1) and len(values) == self.leaves, "its trees do not fit its columns")
        totals = np.full((len(x), values.shape[1]), start, values.dtype)
        x, (nodes, threshold, leaf, gaps_go_left) = self.rounded(x), self._walk
        low = x[:, gaps_go_left]
        x = np.hstack([x[:, : max(self.width, 1)], np.where(np.isnan(low), -np.inf, low)])
        _add_leaves(
            np.ascontiguousarray(x), len(self.roots), nodes, threshold, leaf, np.ascontiguousarray(values), totals
        )
        return totals.astype(float, copy=False)

    @cached_property
    def _walk(self) -> tuple[Ints, Floats, Ints, Ints]:
        """The nodes renumbered, roots first and each right child after its sibling, so that a step is one comparison:
        their left child and column, threshold and leaf number. Last come the features to copy into further columns with
        NaN as minus infinity, for the splits that send it left. A leaf reads such a column and leads to itself."""
        at_leaf = self.left < 0
        order = np.concatenate([self.roots, np.column_stack([self.left, self.right])[~at_leaf].ravel()])
        renumbered = np.zeros(len(self.left), int)
        renumbered[order] = np.arange(len(order))
        column, reads_copy = self.feature * ~at_leaf, self.missing_left | at_leaf
        copied, copy = np.unique(column[reads_copy], return_inverse=True)
        column[reads_copy] = max(self.width, 1) + copy
        nodes = np.column_stack([np.where(at_leaf, renumbered, renumbered[self.left]), column])
        threshold = np.where(at_leaf, np.inf, self.threshold)
        return nodes[order].astype(np.uint32), threshold[order], self.leaf[order].astype(np.uint32), copied


@kernel
def _add_leaves(
    x: Floats, trees: int, nodes: Ints, threshold: Floats, leaf: Ints, values: Floats, totals: Floats
) -> None:
    """A block of rows steps down a tree together and without branches, which the processor could not foresee."""
    at, moving = np.empty(_ROWS_TOGETHER, np.uint32), np.empty(_ROWS_TOGETHER, np.uint32)
    for first in range(0, len(x), _ROWS_TOGETHER):
        block, sums = x[first : first + _ROWS_TOGETHER], totals[first : first + _ROWS_TOGETHER]
        for root in range(trees):
            count = np.uint64(len(block))
            for row in range(count):
                at[row], moving[row] = root, row
            while count:
                walkers, count = count, np.uint64(0)
                for place in range(walkers):
                    row = moving[place]
                    node = at[row]
                    for _ in range(_STEPS_TOGETHER):
                        node = np.uint32(nodes[node, 0] + (not block[row, nodes[node, 1]] <= threshold[node]))
                    at[row], moving[count] = node, row
                    count += np.uint64(nodes[node, 0] != node)
            for row in range(len(block)):
                reached = leaf[at[row]]
                for column in range(values.shape[1]):
                    sums[row, column] += values[reached, column]


class TreeSum(Estimator):
    """The score is the intercept plus one value from each tree: a booster's margin or, with values divided by the
    number of trees, a forest's mean. 32-bit values are summed in 32 bits, as XGBoost does."""

    kind = "tree_sum"
    trees: Trees
    values: FloatArray
    intercept: float = 0.0

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require(self.values.shape == (self.trees.leaves,) and np.isfinite(self.values).all(), "a leaf has no value")
        return self

    def score(self, x: Floats) -> Floats:
        return self.trees.total(x, self.values[:, None], self.intercept)[:, 0]


class SurvivalForest(Estimator):
    """Risk is the mean over trees of the leaf's risk curve, a step function; the score is the mean of `leaf_scores`.

    Only the steps are kept: step i lifts leaf `step_leaf[i]` by `step_rise[i]` at `times[step_time[i]]`.
    """

    kind = "survival_forest"
    trees: Trees
    times: FloatArray
    step_leaf: IntArray
    step_time: IntArray
    step_rise: FloatArray
    leaf_scores: FloatArray
    between_times: bool = True

    @classmethod
    def of(
        cls, trees: Trees, times: Floats, survival: Floats, scores: Floats | None = None, *, between_times: bool = True
    ) -> "SurvivalForest":
        """From survival as leaves by times. The default score is the mean risk over the times. `between_times` is
        false if the curves were sampled at a few times and do not hold between them."""
        rises = -np.diff(survival, axis=1, prepend=1.0)
        leaf, time = np.nonzero(rises)
        return cls(
            trees=trees,
            times=times,
            step_leaf=leaf,
            step_time=time,
            step_rise=rises[leaf, time],
            leaf_scores=1 - survival.mean(axis=1, dtype=float) if scores is None else scores,
            between_times=between_times,
        )

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require_times(self.times)
        require_vectors(self.step_leaf, self.step_time, self.step_rise)
        require(self.leaf_scores.shape == (self.trees.leaves,) and len(self.times), "a leaf has no value")
        for places, size in ((self.step_leaf, self.trees.leaves), (self.step_time, len(self.times))):
            require(((places >= 0) & (places < size)).all(), "its curves are damaged")
        ends = np.bincount(self.step_leaf, self.step_rise)
        require((self.step_rise > -1e-6).all() and (ends < 1 + 1e-5).all(), "its curves are not probabilities")
        return self

    @property
    def gives_risk(self) -> bool:
        return True

    @property
    def risk_times(self) -> Floats:
        return self.times

    @property
    def continuous(self) -> bool:
        return self.between_times

    def leaf_risks(self, times: Floats) -> Floats:
        """Leaves by times."""
        wanted, back = np.unique(times, return_inverse=True)
        cells = self.step_leaf * (len(wanted) + 1) + np.searchsorted(wanted, self.times)[self.step_time]
        rises = np.bincount(cells, self.step_rise, self.trees.leaves * (len(wanted) + 1)).astype(float)
        return rises.reshape(self.trees.leaves, -1).cumsum(axis=1)[:, back]

    def score(self, x: Floats) -> Floats:
        return self.trees.total(x, self.leaf_scores[:, None].astype(float))[:, 0] / len(self.trees.roots)

    def risk(self, x: Floats, times: Floats) -> Floats:
        if not np.array_equal((latest := self._latest[0])[0], times):
            latest = self._latest[0] = times.copy(), np.ascontiguousarray(self.leaf_risks(times))
        risks = self.trees.total(x, latest[1])
        risks /= len(self.trees.roots)
        return np.clip(risks, 0, 1, out=risks)

    @cached_property
    def _latest(self) -> list[tuple[Floats, Floats]]:
        """The times last asked for and the leaves' risks then, since shuffles and blocks ask again."""
        return [(np.array([np.nan]), np.empty(0))]


PARTS: tuple[type[Part], ...] = (Trees, TreeSum, SurvivalForest)
