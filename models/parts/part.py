"""What every piece of a composed model is, and the two roles that a piece can have."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainValidator

from ...validation.arrays import Floats, Ints

WIDEST = 50_000


def _floats(given: Any) -> Floats:
    values = np.asarray(given)
    return np.ascontiguousarray(values, dtype=np.float32 if values.dtype == np.float32 else np.float64)


def _vector(given: Any) -> Floats:
    """One value for each column. A further dimension would broadcast into a flood of memory."""
    require(np.ndim(given) == 1, "it needs one value for each column")
    return _floats(given)


FloatVector = Annotated[Floats, PlainValidator(_vector)]
FloatArray = Annotated[Floats, PlainValidator(_floats)]
IntArray = Annotated[Ints, PlainValidator(lambda given: np.ascontiguousarray(given, dtype=np.int64))]
FlagArray = Annotated[Ints, PlainValidator(lambda given: np.ascontiguousarray(given, dtype=bool))]


class Part(BaseModel):
    """Fields are numbers, text, flags, arrays, other parts, or tuples of these. `kind` names it in a file.

    A part may come from a stranger's file, so it checks its own arrays (with `require`) before a kernel indexes them.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")
    kind: ClassVar[str]
    holds_patient_data: ClassVar[bool] = False


class Step(Part):
    """Turns a matrix of rows by columns into another. NaN is a missing value."""

    @abstractmethod
    def apply(self, x: Floats) -> Floats: ...

    def origins(self, origins: Ints) -> Ints:
        """The input behind each column that it makes, given the one behind each that it takes; -1 for a mixture."""
        return origins


class Estimator(Part):
    """Turns a matrix into a score and, if `gives_risk`, into risks. Times are on the model's own scale."""

    @abstractmethod
    def score(self, x: Floats) -> Floats:
        """Higher means more at risk."""

    def risk(self, x: Floats, times: Floats) -> Floats:
        """Rows by times. One without `risk_times` gives one column, whatever the times."""
        raise NotImplementedError

    @property
    def gives_risk(self) -> bool:
        return False

    @property
    def risk_times(self) -> Floats:
        """Rising. Empty for a binary outcome."""
        return np.empty(0)

    @property
    def continuous(self) -> bool:
        """Whether it also has risks before and between its times."""
        return False

    @property
    def link(self) -> Literal["logistic", "cox"] | None:
        """As for `Model`. With a link, `risk_from_score` works."""
        return None

    def risk_from_score(self, score: Floats, times: Floats) -> Floats:
        raise NotImplementedError

    def addends(self, x: Floats) -> tuple[Floats, float] | None:
        """If the score is a sum over the columns of x: those addends (rows by columns), and the constant."""
        return None


def require(holds: Any, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def require_vectors(*arrays: Floats) -> None:
    require(all(array.shape == (len(arrays[0]),) for array in arrays), "its arrays differ in length")


def require_times(times: Floats) -> None:
    rising = times.ndim == 1 and np.isfinite(times).all() and (np.diff(times) > 0).all() and (times >= 0).all()
    require(rising, "its times do not rise from zero")
