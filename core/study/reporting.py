"""What the report is called and what it may show."""

from pydantic import Field

from ...data.specifications import Specification


class ReportSettings(Specification):
    title: str | None = Field(default=None, max_length=200, description="The report's title.")
    outcome_label: str | None = Field(default=None, max_length=100, description="What to call the event in the report.")
    min_cell: int = Field(default=5, ge=0, description="Counts from 1 to one less than this are suppressed.")
