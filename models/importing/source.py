"""What a converter finds in a fitted estimator."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...data.errors import InputError
from ...validation.arrays import Floats
from ..parts.part import Estimator


@dataclass(frozen=True)
class Source:
    """`predict` is the library's own answer, against which the conversion is checked: the risk where the estimator
    has one risk, else the score. `levels` are those of the columns that it takes as categories, in code order."""

    estimator: Estimator
    learner: str
    predict: Callable[[Any], Floats]
    names: Sequence[str] | None = None
    levels: Mapping[int, Sequence[Any]] = field(default_factory=dict)
    takes_gaps: bool = False


def not_fitted(estimator: object) -> InputError:
    return InputError(f"The {type(estimator).__name__} has not been fitted. Fit it first.")


def unsupported(what: str) -> InputError:
    return InputError(
        f"CohortLens cannot convert {what}. Save the model's predictions as a column of the cohort, and give that "
        "with --risk or --score."
    )
