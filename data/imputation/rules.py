"""Best guesses at one column from the others, as plain numbers that a model file can hold: no patient's row."""

from typing import Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import model_validator

from ...validation.arrays import Floats, Ints
from ..specifications import Specification

LEAF_ROWS = 10
FOREST_TREES = 15
FOREST_ROWS = 2_000
DEEPEST = 12


class Tree(Specification):
    """A row goes to `left` when its predictor is at most `cut`. A leaf has `left` -1, and a row of `means`."""

    predictor: list[int]
    cut: list[float]
    left: list[int]
    right: list[int]
    means: list[list[float]]

    @model_validator(mode="after")
    def _leads_to_leaves(self) -> Self:
        size = len(self.left)
        if not size or {len(self.predictor), len(self.cut), len(self.right), len(self.means)} != {size}:
            raise ValueError("a tree's arrays differ in length")
        children = enumerate(zip(self.left, self.right, strict=True))
        if not all(left == -1 or (node < left < size and node < right < size) for node, (left, right) in children):
            raise ValueError("a tree's branches do not lead to leaves")
        return self

    def guess(self, x: Floats) -> Floats:
        predictor, cut, left, right = map(np.array, (self.predictor, self.cut, self.left, self.right))
        node, rows = np.zeros(len(x), int), np.arange(len(x))
        while len(rows := rows[left[node[rows]] >= 0]):
            at = node[rows]
            node[rows] = np.where(x[rows, predictor[at]] <= cut[at], left[at], right[at])
        return np.array(self.means)[node]


class Rule(Specification):
    """The mean of the trees or, without any, a linear function with the intercept in the first row of `slopes`.
    It has one output for a number, and one for each level of a category."""

    slopes: list[list[float]] = []
    trees: list[Tree] = []

    def fits(self, predictors: int, outputs: int) -> bool:
        """Whether it reads and gives this many numbers."""
        tables = [tree.means for tree in self.trees] or [self.slopes]
        read = all(0 <= place < predictors for tree in self.trees for place in tree.predictor)
        shaped = all(len(row) == outputs for table in tables for row in table)
        return read and shaped and (bool(self.trees) or len(self.slopes) == predictors + 1)

    def guess(self, x: Floats) -> Floats:
        if self.trees:
            return np.mean([tree.guess(x) for tree in self.trees], axis=0)
        slopes = np.array(self.slopes)
        return slopes[0] + x @ slopes[1:]


def linear_rule(x: Floats, y: Floats, usable: Ints) -> Rule:
    """Least squares on the usable predictors, with a ridge worth a few rows."""
    centre, level = x.mean(axis=0), y.mean(axis=0)
    centred = (x - centre)[:, usable]
    slopes = np.zeros((x.shape[1], y.shape[1]))
    slopes[usable] = np.linalg.solve(centred.T @ centred + 3 * np.eye(len(usable)), centred.T @ (y - level))
    return Rule(slopes=np.vstack([level - centre @ slopes, slopes]).tolist())


def tree_rule(x: Floats, y: Floats, usable: Ints, kind: Literal["cart", "forest"], random: Generator) -> Rule:
    """One regression tree, or a small random forest. On level indicators, its split rule is Gini's."""
    from sklearn.tree import DecisionTreeRegressor

    trees, x = [], np.asfortranarray(x[:, usable], dtype=np.float32)
    for _ in range(1 if kind == "cart" else FOREST_TREES):
        rows = slice(None) if kind == "cart" else np.unique(random.integers(len(x), size=min(len(x), FOREST_ROWS)))
        tried = None if kind == "cart" else min(len(usable), 2 + round(len(usable) ** 0.5))
        learner = DecisionTreeRegressor(
            max_depth=DEEPEST, min_samples_leaf=LEAF_ROWS, max_features=tried, random_state=int(random.integers(2**31))
        )
        grown = learner.fit(x[rows], y[rows]).tree_
        tree = Tree.model_construct(
            predictor=usable[np.maximum(grown.feature, 0)].tolist(),
            cut=grown.threshold.tolist(),
            left=grown.children_left.tolist(),
            right=grown.children_right.tolist(),
            means=grown.value[:, :, 0].round(5).tolist(),
        )
        trees.append(tree)
    return Rule(trees=trees)
