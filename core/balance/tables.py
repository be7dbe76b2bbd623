"""A baseline table of several sets of patients, with SMDs and tests, and with small cells suppressed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal

import numpy as np

from ...validation.arrays import Flags, Ints
from ...validation.balance import SEPARATE
from ...validation.comparison.baseline_tests import bonferroni, kruskal_wallis, table_test, welch
from ...validation.estimate import Estimate
from ..privacy import Count, Privacy
from .tallies import Tally, difference, publishable

RARE_LEVELS = "Other (rare)"
TableKind = Literal["column", "development", "excluded", "incomplete", "lost"]


@dataclass(frozen=True)
class Part:
    """Patients at one level. A weighted or published group has no count, and a suppressed part has no share."""

    count: Count | None
    share: float | None


@dataclass(frozen=True)
class Cell:
    mean_and_sd: list[float] = field(default_factory=list)
    quartiles: list[float] = field(default_factory=list)
    levels: dict[str, Part] = field(default_factory=dict)
    missing: Part | None = None


@dataclass(frozen=True)
class Row:
    """`smd` is the largest between any two groups. A `skewed` number is best read by its quartiles."""

    column: str
    skewed: bool
    cells: list[Cell]
    smd: Estimate
    test: str | None = None
    p_value: float | None = None
    adjusted_p_value: float | None = None


@dataclass(frozen=True)
class GroupTable:
    """`subject` is the grouping column, or the name of the development cohort."""

    kind: TableKind
    subject: str
    groups: list[str]
    sizes: list[Count | None]
    rows: list[Row]


@dataclass(frozen=True)
class Tabulator:
    """With several `rows_per_patient` no test is made, since each takes rows to be independent."""

    privacy: Privacy
    seed: int
    rows_per_patient: float = 1.0

    def row(self, column: str, tallies: Sequence[Tally], own_test: tuple[str, float | None] | None = None) -> Row:
        """`own_test` is the name and p-value of a test that replaces the usual one."""
        shown = [tally for tally in tallies if tally.size != 0]
        pairs = [
            difference(a, b, self.rows_per_patient) for a, b in combinations(shown if len(shown) > 1 else tallies, 2)
        ]
        smd = max(
            pairs, key=lambda found: np.inf if found.reason == SEPARATE else -1 if found.value is None else found.value
        )
        if len(pairs) > 1 and smd.value is not None:
            smd = Estimate(smd.value, reason="No limits: it is the largest of several.")
        public = publishable(smd, tallies, self.privacy, tabulated=True)
        skewed = any(map(_is_skewed, tallies)) and all(tally.quartiles for tally in shown)
        testable = public == smd and len(shown) > 1 and self.rows_per_patient == 1 and all(t.size for t in shown)
        test, p_value = (own_test or self._test(shown, skewed)) if testable else (None, None)
        return Row(column, skewed, self._cells(tallies), public, None if p_value is None else test, p_value)

    def _test(self, tallies: Sequence[Tally], skewed: bool) -> tuple[str, float | None]:
        if levels := _levels(tallies):
            counts = [[round(t.shares.get(level, 0) * (t.size or 0)) for t in tallies] for level in levels]
            name, found = table_test(np.array(counts), self.seed)
            return name, found.p_value
        values = [tally.values for tally in tallies if tally.values is not None]
        moments = [tally.moments for tally in tallies if tally.moments and not tally.from_quartiles]
        if len(values) == len(tallies) and (skewed or not all(moment.variance for moment in moments)):
            return "Kruskal-Wallis", kruskal_wallis(values).p_value
        return "Welch", welch(moments).p_value if len(moments) == len(tallies) else None

    def _cells(self, tallies: Sequence[Tally]) -> list[Cell]:
        tallies = self._rare_merged(tallies)
        levels = _levels(tallies)
        counts = [[tally.counts.get(level, 0) for tally in tallies] for level in levels]
        counts = [*(counts or [[t.recorded or 0 for t in tallies]]), [tally.missing or 0 for tally in tallies]]
        names = [*(levels or [""]), None]
        return [
            self._cell(tally, levels, {name for name, is_hidden in zip(names, flags, strict=True) if is_hidden})
            for tally, flags in zip(tallies, hidden_cells(np.array(counts), self.privacy).T, strict=True)
        ]

    def _cell(self, tally: Tally, levels: list[str], hidden: set[str | None]) -> Cell:
        def part(level: str | None, count: int, share: float) -> Part:
            if tally.recorded is None:
                return Part(None, share)
            if level in hidden:
                return Part(
                    self.privacy.count(count) if self.privacy.is_small(count) and not tally.weighted else None, None
                )
            # A count beside its share gives the number with a value, and so the number without one.
            shown = None if None in hidden and not tally.weighted else round(share, 4)
            return Part(None if tally.weighted else Count(count, count), shown)

        rows = (tally.missing or 0) + (tally.recorded or 0)
        missing = (
            None if tally.missing is None or tally.weighted else part(None, tally.missing, tally.missing / (rows or 1))
        )
        parts = {level: part(level, tally.counts.get(level, 0), tally.shares.get(level, 0.0)) for level in levels}
        if tally.moments is None or self.privacy.is_small(tally.recorded or 0):
            return Cell(levels=parts, missing=missing)
        spread = [] if tally.from_quartiles else [tally.moments.mean, tally.moments.variance**0.5]
        return Cell(_rounded(spread), _rounded(tally.quartiles), missing=missing)

    def _rare_merged(self, tallies: Sequence[Tally]) -> Sequence[Tally]:
        """A rare level's name alone can point to a patient."""
        totals = {level: sum(tally.counts.get(level, 0) for tally in tallies) for level in _levels(tallies)}
        if len(rare := {level for level, total in totals.items() if self.privacy.is_small(total)}) < 2:
            return tallies

        def merged(by_level: dict) -> dict:
            kept = {level: value for level, value in by_level.items() if level not in rare}
            return by_level and kept | {RARE_LEVELS: sum(by_level.get(level, 0) for level in rare)}

        return [replace(tally, shares=merged(tally.shares), counts=merged(tally.counts)) for tally in tallies]


def hidden_cells(counts: Ints, privacy: Privacy) -> Flags:
    """The small cells of a table whose margins are published, and for each the three other corners of a rectangle,
    within which patients could be moved without changing any margin. The rectangle hides as little as it can."""
    hidden = (counts > 0) & (counts < privacy.min_cell)
    for row, column in np.argwhere(hidden):
        # An empty cell protects poorly, since no patient can be moved out of it.
        cost = np.where(hidden, 0, np.where(counts > 0, counts, counts.sum())).astype(float)
        cost = cost + cost[row] + cost[:, [column]]
        cost[row], cost[:, column] = np.inf, np.inf
        other_row, other_column = np.unravel_index(cost.argmin(), cost.shape)
        hidden[np.ix_([row, other_row], [column, other_column])] = True
    return hidden


def adjusted(rows: Sequence[Row]) -> list[Row]:
    """With Bonferroni's adjustment for the tests in one table."""
    found = bonferroni([row.p_value for row in rows])
    return [replace(row, adjusted_p_value=p_value) for row, p_value in zip(rows, found, strict=True)]


def _levels(tallies: Sequence[Tally]) -> list[str]:
    return list(dict.fromkeys(level for tally in tallies for level in tally.shares))


def _is_skewed(tally: Tally) -> bool:
    if tally.values is None or tally.moments is None or not tally.moments.variance or len(tally.values) < 10:
        return tally.from_quartiles
    centred = tally.values - tally.moments.mean
    return abs((centred * centred) @ centred / len(centred)) > tally.moments.variance**1.5


def _rounded(numbers: Sequence[float]) -> list[float]:
    return [float(f"{number:.4g}") for number in numbers]
