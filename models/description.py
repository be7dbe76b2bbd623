"""What a model file says about its model, whatever the format."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ..data.durations import Duration, TimeUnit
from ..data.specifications import Specification
from ..data.variables import Share, Variable

MOST_INPUTS = 5_000


def _with_unit(text: str) -> str:
    Duration.parse(text, None)
    return text


class Development(Specification):
    """The patients that the model was developed on. Each input's own summary lies with the input."""

    patients: int | None = Field(default=None, gt=0)
    events: int | None = Field(default=None, ge=0)
    setting: str | None = None
    performance: dict[str, float] = Field(default_factory=dict, description="By metric, such as {c_harrell: 0.68}.")
    cohort_digest: str | None = Field(default=None, description="The hash of the cohort, if it was developed here.")


class Example(Specification):
    """A patient whose risk, or score, is known from elsewhere."""

    inputs: dict[str, str | None]
    risk: Share | None = None
    score: float | None = None
    horizon: str | None = Field(default=None, description="Needed if the model has several.")
    tolerance: float | None = Field(default=None, gt=0, description="By default, half a unit of the last decimal.")
    source: str | None = None


class Description(Specification):
    format: int = Field(default=1, ge=1, le=1, description="The version of this file format.")
    name: str = Field(min_length=1, max_length=100)
    title: str | None = None
    citation: str | None = None
    outcome: str | None = Field(default=None, description="The event that it predicts.")
    intended_use: str | None = Field(default=None, description="For which patients, and for what decision.")
    checked_against: str | None = Field(default=None, description="Where its numbers were verified.")
    inputs: dict[str, Variable] = Field(max_length=MOST_INPUTS)
    time_unit: TimeUnit | None = Field(default=None, description="The unit of the baseline's times.")
    horizon: Annotated[str, AfterValidator(_with_unit)] | None = Field(
        default=None, description="For a model with one risk and no baseline: the time that it covers, such as 30d."
    )
    allows_for_competing_events: bool = Field(
        default=False, description="In an archive: its risks are cumulative incidences. A formula's link says so."
    )
    tiers: dict[Share, str] = Field(
        default_factory=dict, description="Names of risk tiers, by the risk at which each starts."
    )
    tier_horizon: Annotated[str, AfterValidator(_with_unit)] | None = Field(
        default=None, description="The time whose risk the tiers are for, if not the model's last."
    )
    development: Development | None = None
    updated_on: tuple[str, ...] = Field(
        default=(), description="The hashes of local cohorts that its baseline or calibration was fitted on."
    )
    examples: tuple[Example, ...] = Field(default=(), max_length=200, description="Run whenever the file is opened.")
