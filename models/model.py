"""The one interface behind every format and learner."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import pandas as pd

from ..data.cohort import Cohort
from ..data.durations import Duration
from ..data.variables import Variable
from ..validation.arrays import Floats


class Model(ABC):
    """Gives the risk of the event by a time, or only a ranking. A row with a missing input gets NaN."""

    name: str
    inputs: Mapping[str, Variable]
    digest: str
    """SHA-256 of whatever determines the predictions."""
    method: str
    """How a prediction is made, as a sentence for the report's Methods."""
    title: str | None = None
    citation: str | None = None
    gives_risk: bool = True
    times: tuple[Duration, ...] = ()
    """The times for which it gives a risk. Empty when its one risk names no time, as for a column of risks."""
    recomputable: bool = True
    """False for stored predictions, which cannot be asked what would happen with other inputs."""
    ignores_competing_events: bool = False

    def covers(self, time: Duration) -> bool:
        """Whether it has a risk for this time."""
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
