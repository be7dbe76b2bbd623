"""What a selection step kept, and the evidence that a report draws."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....validation.arrays import Flags, Floats


@dataclass(frozen=True)
class PathTrace:
    """Standardised coefficients by column and strength, with the cross-validated score and its standard error."""

    strengths: list[float]
    columns: list[str]
    coefficients: list[list[float]]
    measure: str
    scores: list[float]
    errors: list[float]
    chosen: float


@dataclass(frozen=True)
class RankTrace:
    """For the leading variables, by ranker: the mean rank and its 2.5th and 97.5th percentiles over the bootstraps.
    `curves` holds each learner's cross-validated score with the first 1, 2, 3 and so on of them."""

    variables: list[str]
    bootstraps: int
    ranks: dict[str, list[list[float]]]
    curves: dict[str, list[float]]


@dataclass(frozen=True)
class Selected:
    """`none_passed` says that no variable met the rule, so the strongest alone was kept."""

    offered: int
    kept: list[str]
    none_passed: bool = False
    path: PathTrace | None = None
    ranks: RankTrace | None = None

    @classmethod
    def of(cls, names: Sequence[str], passed: Flags, strength: Floats, path: PathTrace | None = None) -> "Selected":
        kept = [name for name, keep in zip(names, passed, strict=True) if keep]
        return cls(len(names), kept or [names[int(np.argmax(strength))]], not kept, path)
