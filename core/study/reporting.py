"""What the report is called and what it may show."""

from typing import Annotated

from pydantic import Field, field_validator

from ...data.specifications import Specification
from ..report.standards.tripod_items import ITEMS


class ReportSettings(Specification):
    title: str | None = Field(default=None, max_length=200, description="The report's title.")
    outcome_label: str | None = Field(default=None, max_length=100, description="What to call the event in the report.")
    min_cell: int = Field(default=5, ge=0, description="Counts from 1 to one less than this are suppressed.")
    answers: dict[str, Annotated[str, Field(max_length=3000)]] = Field(
        default={}, description="The authors' answers to the TRIPOD+AI checklist, by item number."
    )

    @field_validator("answers")
    @classmethod
    def _known_items(cls, answers: dict[str, str]) -> dict[str, str]:
        if unknown := [number for number in answers if number not in ITEMS]:
            raise ValueError(f"TRIPOD+AI has no item '{unknown[0]}'; items are numbered like 17 or 18a")
        return answers
