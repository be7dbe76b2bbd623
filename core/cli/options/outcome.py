"""The outcome and its follow-up."""

from typing import Annotated

from ..settings import Settings, option


def options(
    event: Annotated[str | None, option("--event", "COL", "The outcome column.")] = None,
    event_value: Annotated[str | None, option("--event-value", "V", "The event's code, unless 0/1 or yes/no.")] = None,
    competing: Annotated[list[str] | None, option("--competing-value", "V", "A competing event's code.")] = None,
    time: Annotated[str | None, option("--time", "COL", "The follow-up column.")] = None,
    time_unit: Annotated[str | None, option("--time-unit", "UNIT", "hours, days, months or years.")] = None,
    horizons: Annotated[list[str] | None, option("--horizon", "H", "In that unit, or like 30d or 5y.")] = None,
    identifier: Annotated[str | None, option("--id", "COL", "The column that identifies a patient.")] = None,
) -> Settings:
    return {
        "event": event,
        "event_value": event_value,
        "competing_values": competing,
        "time": time,
        "time_unit": time_unit,
        "horizons": horizons,
        "id": identifier,
    }
