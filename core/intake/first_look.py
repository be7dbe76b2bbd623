"""What can be said of a cohort that has just come in, before anyone has confirmed its columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...data.cohort import Cohort
from ...data.columns import label, levels_of, match_names
from ...data.errors import quoted
from ...data.reading.kinds import AMBIGUOUS_DATES
from ...data.roles import propose_roles, unmistakable_event
from ...data.specifications import read_mapping, specify
from ..store.uploads import Upload
from ..study.data import END_DATES, EVENT_FROM_DATES, TIME_FROM_DATES, DataSettings

PREVIEW_ROWS, PREVIEW_COLUMNS = 4, 40
MOST_CODES = 50
_ROLES = ("id", "event", "time", "weight", "index_date", *END_DATES)


def preview(cohort: Cohort) -> dict[str, list[str]]:
    head = cohort.take(np.arange(min(PREVIEW_ROWS, cohort.rows))).frame([*cohort.kinds][:PREVIEW_COLUMNS])
    shown = head.astype(object).map(lambda value: label(value).removesuffix(" 00:00:00"), na_action="ignore")
    return {str(name): shown[name].where(head[name].notna(), "").tolist() for name in shown}


def doubt_in_words(cohort: Cohort) -> str:
    """The first thing that the file left open about how it is written, if anything."""
    if not (doubts := [note for note in cohort.notes if note.kind == "ambiguous"]):
        return ""
    what = "the day or the month comes first" if doubts[0].text == AMBIGUOUS_DATES else "1,234 is a decimal"
    names = quoted(note.column for note in doubts if note.text == doubts[0].text)
    return f"The file does not show whether {what} in {names}. Say so below."


def likely_roles(cohort: Cohort) -> dict[str, Any]:
    """Where there are dates and no column of follow-up, it is worked out from them."""
    proposed: dict[str, Any] = dict(propose_roles(cohort))
    if proposed["index_date"] and not proposed["time"] and any(proposed[role] for role in END_DATES):
        event = proposed["event"] or (proposed["event_date"] and EVENT_FROM_DATES)
        return proposed | {"time": TIME_FROM_DATES, "time_unit": "days", "event": event}
    return proposed


def outcome_codes(cohort: Cohort, column: str) -> list[str]:
    return levels_of(cohort.column(column))[1][:MOST_CODES]


def likely_event_code(codes: list[str]) -> str | None:
    return next((code for code in codes if code.casefold() == unmistakable_event(codes)), None)


def has_repeats(cohort: Cohort, column: str) -> bool:
    return not cohort.column(column).dropna().is_unique


def roles_still_needed(chosen: Mapping[str, Any]) -> list[str]:
    """In words, what must be added to the roles chosen so far."""
    given, dated = chosen.get, chosen.get("time") == TIME_FROM_DATES
    settled = {
        "the outcome": given("event"),
        "the code for the event": given("event_value"),
        "the unit": not given("time") or given("time_unit"),
        "the index date": not dated or given("index_date"),
        "the last contact or the extract date": not dated or given("last_contact") or given("extract_date"),
        "follow-up from dates, with an event date": given("event") != EVENT_FROM_DATES
        or (dated and given("event_date")),
    }
    return [what for what, answered in settled.items() if not answered]


def settings_from_study(upload: Upload, cohort: Cohort) -> tuple[dict[str, Any], list[str]]:
    """An earlier study's settings for this cohort, and the columns with a role in it that the cohort lacks.

    Only what concerns the data is taken: an uploaded study must not name files on the server. Its overrides were
    reasons about other rows, and its closing day would cut a newer file's follow-up short.
    """
    saved = read_mapping(upload.path, upload.name)
    own = {key: value for key, value in saved.items() if key in DataSettings.model_fields}
    settings = specify(DataSettings, own | {"cohort": cohort.name}, f"'{upload.name}' cannot be used")
    dropped = {"cohort", "overrides", *(["extract_date"] if settings.closing_day() else [])}
    kept = settings.model_dump(mode="json", exclude=dropped, exclude_defaults=True)
    named = [kept[role] for role in _ROLES if role in kept]
    columns = match_names(named, [*cohort.kinds, TIME_FROM_DATES, EVENT_FROM_DATES])
    roles = {role: columns.get(kept.get(role, "")) for role in _ROLES}
    return kept | roles, [name for name in named if name not in columns]
