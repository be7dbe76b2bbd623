"""The patients that a model was built on, from their rows or from published summaries."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ...data.columns import level_key, numbers_of
from ...data.errors import InputError, quoted
from ...data.variables import Summary, Variable
from ...validation.balance import Moments
from .tallies import Tally

# Published shares are rounded, so they may miss 100% by this much.
_ROUNDING = 0.02
_QUARTILES = (0.25, 0.5, 0.75)


def spelled_alike(column: pd.Series, is_category: bool, variable: Variable | None) -> pd.Series:
    """A column as the model reads it, so that two files' spellings of one level meet."""
    if variable is None or (is_category and not variable.levels and column.dtype != "category"):
        return column
    read = variable.read(column)
    return read if read.notna().sum() == column.notna().sum() else column


def refuse_if_unreadable(column: pd.Series, cohort_name: str) -> None:
    if (column.notna() & pd.isna(numbers_of(column))).any():
        raise InputError(
            f"'{column.name}' holds numbers in the study's cohort but text in the development cohort '{cohort_name}'. "
            "Correct those values, or leave them blank if unknown."
        )


def with_levels_of(tally: Tally, ours: Tally) -> Tally:
    """Levels that differ from ours only in case or spaces take our spelling."""
    spelling = {level_key(level): level for level in ours.shares}
    shares: dict[str, float] = {}
    counts: dict[str, int] = {}
    for level, share in tally.shares.items():
        name = spelling.setdefault(level_key(level), level)
        shares[name] = shares.get(name, 0) + share
        counts |= {name: counts.get(name, 0) + tally.counts[level]} if tally.counts else {}
    return replace(tally, shares=shares, counts=counts)


def published_pair(
    name: str, summary: Summary, patients: int | None, ours: Tally, variable: Variable | None
) -> tuple[Tally, Tally] | None:
    """The published tally and ours, made comparable; None if the summary says too little.

    Where only quartiles are published, both sides' mean and SD come from their quartiles (Wan et al. 2014).
    """
    size = None if patients is None else patients * (1 - (summary.missing or 0))
    if ours.shares:
        shares = _published_shares(name, summary, ours, variable)
        return (Tally(size, shares=shares), ours) if shares else None
    quartiles = [summary.quantiles[p] for p in _QUARTILES] if set(_QUARTILES) <= set(summary.quantiles) else []
    if summary.mean is not None and summary.sd is not None:
        return Tally(size, Moments(summary.mean, summary.sd**2, size), quartiles), ours
    if not quartiles or not ours.quartiles:
        return None
    theirs = Tally(size, quartiles=quartiles)
    return _from_quartiles(theirs), _from_quartiles(ours)


def _from_quartiles(tally: Tally) -> Tally:
    lower, _, upper = tally.quartiles
    moments = Moments(sum(tally.quartiles) / 3, ((upper - lower) / 1.349) ** 2, tally.size)
    return replace(tally, moments=moments, values=None, from_quartiles=True)


def _published_shares(name: str, summary: Summary, ours: Tally, variable: Variable | None) -> dict[str, float]:
    given: Mapping[str, float] = summary.shares
    if not given and summary.mean is not None and set(ours.shares) <= {"0", "1"} and 0 <= summary.mean <= 1:
        given = {"0": 1 - summary.mean, "1": summary.mean}
    if variable and variable.levels:
        given = {variable.levels[at] if (at := variable.place_of(k)) >= 0 else k: share for k, share in given.items()}
    shares = with_levels_of(Tally(None, shares=dict(given)), ours).shares
    unlisted, total = [level for level in ours.shares if level not in shares], sum(shares.values())
    if shares and not set(shares) & set(ours.shares):
        raise InputError(f"The development shares of '{name}' name none of its levels. Use {quoted(ours.shares)}.")
    if shares and total < 1 - _ROUNDING and len(unlisted) == 1:
        return shares | {unlisted[0]: 1 - total}
    if shares and abs(total - 1) > _ROUNDING:
        raise InputError(
            f"The development shares of '{name}' add up to {total:.0%}. Give one for each level: {quoted(ours.shares)}."
        )
    return {level: share / total for level, share in shares.items()}
