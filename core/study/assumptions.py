"""Model updating, sample size, the sampling design, and the assumptions to be tested."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ...data.specifications import Specification
from .missing import MissingInputs

UpdateChoice = Literal["auto", "baseline", "slope", "refit"]
MOST_PREDICTORS = 30


class Rerun(Specification):
    """The study again with some settings replaced, as one row of the sensitivity table."""

    name: str = Field(min_length=1, max_length=200)
    settings: dict[str, Any] = Field(min_length=1, description="Settings of a study, which replace its own.")


class AssumptionSettings(Specification):
    update: UpdateChoice | None = Field(
        default=None, description="Update the model under review this far; 'auto' lets a closed test choose."
    )
    sample_size: bool = Field(default=False, description="Report the precision to expect and the patients needed.")
    assumptions: bool = Field(default=False, description="Test proportional hazards and the shape of each predictor.")
    predictors: tuple[str, ...] = Field(
        default=(), max_length=MOST_PREDICTORS, description="The columns to test, in place of the model's inputs."
    )
    censoring_covariates: tuple[str, ...] = Field(
        default=(), max_length=MOST_PREDICTORS, description="Columns that may decide who is lost to follow-up."
    )
    last_event_free: str | None = Field(
        default=None, description="For events found only at a visit: the column with the time of the visit before."
    )
    event_placed_at: Literal["midpoint", "start", "end"] = Field(
        default="midpoint", description="Where between those two visits an event is taken to have happened."
    )
    prevalence: float | None = Field(
        default=None, gt=0, lt=1, description="For a case-control sample: the share of its population with the event."
    )
    control_fraction: float | None = Field(
        default=None, gt=0, le=1, description="For a sample with every case: the share of the controls that it holds."
    )
    rerun_only: tuple[str, ...] = Field(
        default=(), max_length=20, description="Run again with each of these added to the eligibility rules."
    )
    rerun_without: tuple[str, ...] = Field(
        default=(), max_length=20, description="Run again with each of these eligibility rules dropped."
    )
    rerun_missing: tuple[MissingInputs, ...] = Field(
        default=(), description="Run again with each of these ways to deal with missing inputs."
    )
    reruns: tuple[Rerun, ...] = Field(default=(), max_length=20, description="Run again with any other settings.")

    @model_validator(mode="after")
    def _one_design(self) -> Self:
        if self.prevalence is not None and self.control_fraction is not None:
            raise ValueError("--prevalence and --control-fraction each set the weight of a control; give only one")
        return self
