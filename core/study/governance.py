"""What a committee requires of the model, what it calls it, and how it is watched over time."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ...data.durations import Duration
from ...data.specifications import Specification
from .criteria import Criterion

Period = Literal["month", "quarter", "year"]


class GovernanceSettings(Specification):
    criteria: tuple[Criterion, ...] = Field(
        default=(), max_length=200, description="Acceptance criteria for the model under review."
    )
    policy: str | None = Field(default=None, description="The name of the policy that the criteria were taken from.")
    model_name: str | None = Field(default=None, description="What the inventory calls the model under review.")
    model_version: str | None = Field(default=None, description="Its version in the inventory.")
    monitor_by: str | None = Field(default=None, description="The column of dates, or of periods, to split by.")
    period: Period | None = Field(default=None, description="Default: the shortest that holds enough events.")
    outcome_window: str | None = Field(
        default=None, description="For a yes or no outcome: how long it takes to be known, like 30d, or 0 if at once."
    )

    @model_validator(mode="after")
    def _applicable(self) -> Self:
        if self.monitor_by is None and (self.period or self.outcome_window):
            raise ValueError("monitoring by period needs the column of dates; give --monitor-by")
        return self

    def outcome_window_days(self) -> float | None:
        if self.outcome_window is None:
            return None
        return 0.0 if self.outcome_window in ("0", "0d") else Duration.parse(self.outcome_window, None).to("days")
