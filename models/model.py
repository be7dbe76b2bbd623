"""The one interface behind every format and learner."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from ..data.cohort import Cohort
from ..data.durations import Duration
from ..data.errors import InputError
from ..data.variables import Variable
from ..validation.arrays import Floats
from .description import Description

Link = Literal["logistic", "cox"]
Terms = dict[tuple[str, ...], Floats]


class Model(ABC):
    """Gives the risk of the event by a time, or only a ranking. A row that lacks an input gets NaN, unless the input's
    missing-value rule says otherwise."""

    name: str
    inputs: Mapping[str, Variable]
    digest: str
    """SHA-256 of whatever determines the predictions."""
    method: str
    """How a prediction is made: a sentence for the Methods, and for a formula a line of term, tab and coefficient
    for each term."""
    title: str | None = None
    citation: str | None = None
    gives_risk: bool = True
    times: tuple[Duration, ...] = ()
    """The times for which it gives a risk. Empty when its one risk names no time, as for a column of risks."""
    recomputable: bool = True
    """False for stored predictions, which cannot be asked what would happen with other inputs."""
    ignores_competing_events: bool = False
    continuous: bool = False
    """Whether it has a risk at every time up to the last of `times`, as a whole fitted curve has."""
    lacks_time_unit: bool = False
    """Whether the unit of `times` is unknown. They then read as days, and no study accepts the model."""
    link: Link | None = None
    """Set where every risk is the inverse logit of the score, or 1 - S0(t) ^ exp(score) with one baseline S0."""
    description: Description | None = None
    """All that its file says about it. None for a column of the cohort."""
    holds_patient_data: bool = False
    suffix: str = ""
    """The ending of the file that `write` makes."""

    def covers(self, time: Duration) -> bool:
        """Whether it has a risk for this time."""
        if self.continuous and self.times:
            return time.to("days") <= self.times[-1].to("days") or time.matches(self.times[-1])
        return any(time.matches(own) for own in self.times)

    def read_inputs(self, cohort: Cohort) -> pd.DataFrame:
        """The cohort's columns as `risk` and `score` expect them."""
        columns = {name: variable.read(cohort.column(name)) for name, variable in self.inputs.items()}
        return pd.DataFrame(columns, index=pd.RangeIndex(cohort.rows))

    @abstractmethod
    def score(self, inputs: pd.DataFrame) -> Floats:
        """A ranking in which higher means more at risk."""

    @abstractmethod
    def risk(self, inputs: pd.DataFrame, times: Sequence[Duration | None]) -> Floats:
        """Rows by times. Each time is one that it `covers`, or None for a model without `times`."""

    def terms(self, inputs: pd.DataFrame) -> Terms | None:
        """The score as a sum: each row's addends, by the inputs that they depend on (none for the constant).
        None for a model that is no such sum."""
        return None

    def risk_from_score(self, score: Floats, times: Sequence[Duration | None]) -> Floats:
        """Scores by times, for a model that has a `link`."""
        raise NotImplementedError

    def described(self, **changes: Any) -> "Model":
        """The same predictor with other fields of its `Description`, such as `name` or `time_unit`."""
        raise InputError(f"'{self.name}' is a column of the cohort, not a model that can be described.")

    def write(self, path: Path) -> None:
        """Save as a file that `load_model` opens. The path should end in `suffix`."""
        raise InputError(f"'{self.name}' is a column of the cohort, not a model that can be saved.")

    def _describe(self, description: Description) -> None:
        self.description, self.inputs = description, description.inputs
        self.name, self.title, self.citation = description.name, description.title, description.citation

    def _own_time(self, time: Duration | None) -> float:
        """A time that it covers, on its own scale. One that all but equals a listed time is that time."""
        if time is None or not self.covers(time):
            raise ValueError(f"The model has no baseline at {time}.")
        amount = time.to(self.times[0].unit)
        if self.continuous:
            return min(amount, self.times[-1].amount)
        return min((own.amount for own in self.times), key=lambda own: abs(own - amount))
