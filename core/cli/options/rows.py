"""Which rows are used, and follow-up from dates."""

from typing import Annotated

from ..settings import Settings, option


def options(
    index_date: Annotated[str | None, option("--index-date", "COL", "The date of the prediction.")] = None,
    event_date: Annotated[str | None, option("--event-date", "COL", "The date of the event, if any.")] = None,
    last_contact: Annotated[str | None, option("--last-contact", "COL", "The last date of follow-up.")] = None,
    extract_date: Annotated[str | None, option("--extract-date", "COL|DATE", "When follow-up closed.")] = None,
    weight: Annotated[str | None, option("--weight", "COL", "The column of sampling weights.")] = None,
    eligibility: Annotated[list[str] | None, option("--eligible", "RULE", "Keeps rows, like 'age >= 18'.")] = None,
    repeated_rows: Annotated[str | None, option("--repeated-rows", "WHICH", "first, last, random or all.")] = None,
    data_rules: Annotated[list[str] | None, option("--require", "RULE", "A check of your own.")] = None,
) -> Settings:
    return dict(locals())
