"""One characteristic in one set of patients, before anything is suppressed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...data.columns import levels_of, numbers_of
from ...validation.arrays import Flags, Floats
from ...validation.balance import SEPARATE, Moments, effective_size, smd_of_means, smd_of_shares
from ...validation.estimate import Estimate
from ..privacy import SUPPRESSED, Privacy

NOTABLE_SMD = 0.1
LARGE_BUT_SUPPRESSED = Estimate(
    None, reason="Clearly above 0.1; the figure is suppressed, as it rests on a small count."
)


@dataclass(frozen=True)
class Tally:
    """A number has `moments` and, unless it is weighted or published, `values`. A category has `shares`.

    `counts` are rows by level, and `missing` the rows without a value. A published tally has neither.
    Moments `from_quartiles` serve for the SMD alone.
    """

    size: float | None
    moments: Moments | None = None
    quartiles: list[float] = field(default_factory=list)
    values: Floats | None = None
    shares: dict[str, float] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    recorded: int | None = None
    missing: int | None = None
    weighted: bool = False
    from_quartiles: bool = False


def tally_groups(
    column: pd.Series,
    is_category: bool,
    groups: Sequence[Flags | Floats],
    *,
    quartiles: bool = True,
    order: Sequence[str] = (),
) -> list[Tally]:
    """Each group is given as flags, or as weights of the rows. Levels in `order` come first."""
    codes, levels = levels_of(column) if is_category else (np.empty(0, int), [])
    listed = [*(level for level in order if level in levels), *(level for level in levels if level not in order)]
    codes = codes if listed == levels else np.array([*map(listed.index, levels), -1])[codes]
    levels = listed
    numbers = np.empty(0) if is_category else numbers_of(column)
    known, tallies = codes >= 0 if is_category else ~np.isnan(numbers), []
    for group in groups:
        rows = np.flatnonzero((members := group > 0) & known)
        weights, weighted = group[rows].astype(float, copy=False), group.dtype != bool
        tally = Tally(effective_size(weights), recorded=len(rows), missing=int(np.count_nonzero(members)) - len(rows))
        if is_category:
            shares = np.bincount(own := codes[rows], weights, len(levels)) / (weights.sum() or 1)
            counts = np.bincount(own, minlength=len(levels))
            tally = replace(
                tally,
                shares=dict(zip(levels, shares.tolist(), strict=True)),
                counts=dict(zip(levels, counts.tolist(), strict=True)),
            )
        elif len(values := numbers[rows]):
            tally = replace(tally, moments=Moments.of(values, weights), values=None if weighted else values)
            tally = replace(tally, quartiles=_quartiles(values, weights if weighted else None)) if quartiles else tally
        tallies.append(replace(tally, weighted=weighted))
    return tallies


def _quartiles(values: Floats, weights: Floats | None) -> list[float]:
    method = "linear" if weights is None else "inverted_cdf"
    return np.quantile(values, [0.25, 0.5, 0.75], weights=weights, method=method).tolist()


def difference(first: Tally, second: Tally, rows_per_patient: float = 1.0) -> Estimate:
    """The SMD. With repeated rows, its limits count each patient once, which errs on the wide side."""
    sizes = [None if tally.size is None else tally.size / rows_per_patient for tally in (first, second)]
    if levels := list(first.shares | second.shares):
        a, b = (np.array([tally.shares.get(level, 0.0) for level in levels]) for tally in (first, second))
        return smd_of_shares(a, b, sizes[0], sizes[1])
    return smd_of_means(
        *(t.moments and replace(t.moments, size=n) for t, n in zip((first, second), sizes, strict=True))
    )


def is_imbalanced(smd: Estimate) -> bool:
    """Whether an SMD is clearly above the usual mark of 0.1."""
    return smd.reason in (SEPARATE, LARGE_BUT_SUPPRESSED.reason) or (smd.lower or 0) > NOTABLE_SMD


def publishable(smd: Estimate, tallies: Sequence[Tally], privacy: Privacy, *, tabulated: bool) -> Estimate:
    """An SMD is one equation in the cells behind it. It gives away a small one when there are only two levels, or
    when the other cells are in a table. Hidden, it still says whether the groups differ."""
    if privacy.is_small(*(tally.recorded or 0 for tally in tallies)):
        return SUPPRESSED
    solvable = tabulated or all(len(tally.counts) <= 2 for tally in tallies)
    if smd.value is not None and solvable and any(privacy.is_small(*tally.counts.values()) for tally in tallies):
        return LARGE_BUT_SUPPRESSED if is_imbalanced(smd) else SUPPRESSED
    return smd
