"""The ways in which a study divides its patients: by one column, or by the combinations of several."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...data.columns import level_key
from ...data.errors import InputError, nearest
from ...validation.arrays import Ints
from ..run import Group, Run

JOINER = " & "
MOST_COMBINATIONS = 100


@dataclass(frozen=True)
class Partition:
    """`parts` holds each group's level of each column."""

    columns: tuple[str, ...]
    groups: list[Group]
    parts: list[tuple[str, ...]]

    @property
    def name(self) -> str:
        return JOINER.join(self.columns)

    def codes(self) -> Ints:
        """Each analysed row's group."""
        codes = np.empty(sum(len(group.rows) for group in self.groups), np.int64)
        for place, group in enumerate(self.groups):
            codes[group.rows] = place
        return codes


def partitions_of(run: Run) -> list[Partition]:
    """The attributes, their intersections, and the sites."""
    single = {}
    for column in run.study.groupings():
        groups = run.groups(column)
        single[column] = Partition((column,), groups, [(group.level,) for group in groups])
    crossings = {frozenset(columns): columns for columns in run.study.intersections}.values()
    crossed = [_intersection([single[column] for column in columns]) for columns in crossings]
    attributes = [single.pop(column) for column in run.study.attributes()]
    return [*attributes, *crossed, *single.values()]


def _intersection(partitions: Sequence[Partition]) -> Partition:
    shape = [len(partition.groups) for partition in partitions]
    cells = np.ravel_multi_index([partition.codes() for partition in partitions], shape)
    columns, present = tuple(partition.name for partition in partitions), np.flatnonzero(np.bincount(cells))
    if len(present) > MOST_COMBINATIONS:
        raise InputError(
            f"--intersect {','.join(columns)} gives {len(present):,} combinations, and at most {MOST_COMBINATIONS} "
            "can be judged. Cross fewer columns, or columns with fewer groups."
        )
    parts = [
        tuple(p.groups[place].level for p, place in zip(partitions, np.unravel_index(cell, shape), strict=True))
        for cell in present
    ]
    groups = [
        Group(JOINER.join(columns), JOINER.join(levels), np.flatnonzero(cells == cell))
        for levels, cell in zip(parts, present, strict=True)
    ]
    return Partition(columns, groups, parts)


def reference_groups(run: Run, partitions: Sequence[Partition]) -> dict[str, Group]:
    """By partition: the group that the study names, or the combination of those named, or else the largest."""
    named: dict[str, str] = {}
    for text in run.study.reference_groups:
        found = max((p for p in partitions if text.startswith(f"{p.name}=")), key=lambda p: len(p.name), default=None)
        if found is None:
            raise InputError(f"--reference '{text}' names no --subgroup column. Write it like sex=M.")
        wanted, levels = text[len(found.name) + 1 :], [group.level for group in found.groups]
        matching = [level for level in levels if level_key(level) == level_key(wanted)]
        if not matching:
            raise InputError(f"--reference '{text}': no patient has that value. {nearest(wanted, levels)}")
        level = wanted if wanted in matching else matching[0]
        if named.setdefault(found.name, level) != level:
            raise InputError(f"--reference is given twice for '{found.name}'. Keep one.")

    def chosen(partition: Partition) -> Group:
        wanted = named.get(partition.name) or JOINER.join(named.get(column, "") for column in partition.columns)
        return max(partition.groups, key=lambda group: (group.level == wanted, len(group.rows)))

    return {partition.name: chosen(partition) for partition in partitions}


def sums_of(partitions: Sequence[Partition]) -> list[list[str]]:
    """Sets of groups whose counts are tied: a partition's add up to the cohort, and combinations to a wider group."""
    sums = [[group.name for group in partition.groups] for partition in partitions]
    for fine in partitions:
        for wide in (other for other in partitions if set(other.columns) < set(fine.columns)):
            inside: dict[tuple[str, ...], list[str]] = defaultdict(list)
            for group, parts in zip(fine.groups, fine.parts, strict=True):
                inside[tuple(parts[fine.columns.index(column)] for column in wide.columns)].append(group.name)
            sums += [[*inside[parts], group.name] for group, parts in zip(wide.groups, wide.parts, strict=True)]
    return sums
