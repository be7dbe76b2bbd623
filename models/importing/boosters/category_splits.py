"""Lets trees that split on sets of categories be walked like any others."""

from collections.abc import Iterable

import numpy as np

from ...parts.combining import Prepared
from ...parts.part import Estimator, require
from ...parts.steps import Beside, Chain, Lookup

_MOST_CELLS = 50_000_000


class CategorySplits:
    """Each distinct set becomes a further column: 0 for a code that goes left, 1 for one that goes right."""

    THRESHOLD = 0.5

    def __init__(self, width: int, *, members_go_left: bool) -> None:
        self.width, self.members_go_left = width, members_go_left
        self._columns: dict[tuple[int, frozenset[int]], int] = {}

    def column(self, feature: int, codes: Iterable[int]) -> int:
        return self._columns.setdefault((feature, frozenset(codes)), self.width + len(self._columns))

    def before(self, trees: Estimator) -> Estimator:
        """The trees, behind the step that adds those columns if there are any."""
        if not self._columns:
            return trees
        count, size = len(self._columns), 1 + max(max(codes, default=0) for _, codes in self._columns)
        require(count * size <= _MOST_CELLS, "its categories have too many levels")
        others = float(self.members_go_left)
        table = np.full((count, size), others)
        for row, (_, codes) in enumerate(self._columns):
            table[row, list(codes)] = 1 - others
        source = np.array([feature for feature, _ in self._columns])
        sides = Lookup(source=source, table=table, otherwise=np.full(count, others), if_missing=np.full(count, np.nan))
        return Prepared(step=Beside(steps=(Chain(), sides)), inner=trees)
