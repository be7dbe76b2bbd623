"""How the cohort is read and which of its rows are used."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ...data.mapping.rules import Condition, DataRule, Shaping
from ...data.roles import Roles

RepeatedRows = Literal["first", "last", "random", "all"]
TIME_FROM_DATES, EVENT_FROM_DATES = "time from dates", "event from dates"
END_DATES = ("event_date", "last_contact", "extract_date")


class DataSettings(Shaping, Roles):
    cohort: str = Field(description="A file, or a 'store:' or 'example:' reference.")
    categorical: tuple[str, ...] = Field(default=(), description="Numeric columns whose numbers are category codes.")
    index_date: str | None = Field(default=None, description="The column with the date of the prediction.")
    event_date: str | None = Field(default=None, description="The column with the date of the event, if any.")
    last_contact: str | None = Field(default=None, description="The column with the last date of follow-up.")
    extract_date: str | None = Field(default=None, description="When follow-up closed: a column, or like 2024-12-31.")
    weight: str | None = Field(default=None, description="The column of sampling weights.")
    eligibility: tuple[Condition, ...] = Field(default=(), max_length=100, description="Who is kept, in order.")
    repeated_rows: RepeatedRows | None = Field(default=None, description="Which of a patient's rows are kept.")
    data_rules: tuple[DataRule, ...] = Field(default=(), max_length=100, description="Checks of your own.")

    @model_validator(mode="before")
    @classmethod
    def _follow_up_from_dates(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("time") or not any(map(given.get, END_DATES)):
            return given
        if not given.get("time_unit") and any(str(text)[-1:].isdigit() for text in given.get("horizons") or ()):
            raise ValueError("with follow-up from dates, a horizon needs its unit; write it like 30d or 5y")
        made = {"time": TIME_FROM_DATES, "time_unit": given.get("time_unit") or "days"}
        return (
            given | made | ({"event": EVENT_FROM_DATES} if given.get("event_date") and not given.get("event") else {})
        )

    @model_validator(mode="after")
    def _rows_can_be_chosen(self) -> Self:
        if self.time == TIME_FROM_DATES and not (self.index_date and (self.last_contact or self.extract_date)):
            raise ValueError("follow-up from dates needs --index-date, and --last-contact or --extract-date")
        if self.repeated_rows and not self.id:
            raise ValueError("--repeated-rows needs the column that identifies a patient; give it with --id")
        return self

    def outcome_column(self) -> str:
        """The file's column that holds the outcome, as codes or as dates."""
        return self.event_date if self.event_date and self.event == EVENT_FROM_DATES else self.event

    def date_columns(self) -> tuple[str, ...]:
        """The columns that hold the study's dates."""
        closing = None if self.closing_day() else self.extract_date
        return tuple(name for name in (self.index_date, self.event_date, self.last_contact, closing) if name)

    def closing_day(self) -> str | None:
        """The extract date, if it is one date for everyone and not a column."""
        return self.extract_date if self.extract_date and self.extract_date[:2].strip("/.-").isdigit() else None
