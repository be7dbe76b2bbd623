"""What can be said of a cohort that has just come in, before anyone has confirmed its columns."""

from typing import Any, BinaryIO

import numpy as np

from ...data.cohort import Cohort
from ...data.columns import label, match_names
from ...data.roles import propose_roles
from ...data.specifications import read_mapping, specify
from ..store.uploads import upload_path
from ..study.data import END_DATES, EVENT_FROM_DATES, TIME_FROM_DATES, DataSettings

PREVIEW_ROWS, PREVIEW_COLUMNS = 4, 40


def preview(cohort: Cohort) -> dict[str, list[str]]:
    head = cohort.take(np.arange(min(PREVIEW_ROWS, cohort.rows))).frame([*cohort.kinds][:PREVIEW_COLUMNS])
    shown = head.astype(object).map(lambda value: label(value).removesuffix(" 00:00:00"), na_action="ignore")
    return {str(name): shown[name].where(head[name].notna(), "").tolist() for name in shown}


def likely_roles(cohort: Cohort) -> dict[str, Any]:
    """Where there are dates and no column of follow-up, it is worked out from them."""
    proposed: dict[str, Any] = dict(propose_roles(cohort))
    if proposed["index_date"] and not proposed["time"] and any(proposed[role] for role in END_DATES):
        event = proposed["event"] or (proposed["event_date"] and EVENT_FROM_DATES)
        return proposed | {"time": TIME_FROM_DATES, "time_unit": "days", "event": event}
    return proposed


def settings_from_study(upload: BinaryIO, name: str, cohort: Cohort) -> dict[str, Any]:
    """Only what concerns the data is taken: an uploaded study must not name files on the server."""
    with upload_path(upload, name) as path:
        saved = read_mapping(path, name)
    own = {key: value for key, value in saved.items() if key in DataSettings.model_fields}
    settings = specify(DataSettings, own | {"cohort": cohort.name}, f"'{name}' cannot be used")
    kept = settings.model_dump(mode="json", exclude={"cohort", "overrides"}, exclude_defaults=True)
    roles = ("id", "event", "time", "weight", "index_date", *END_DATES)
    columns = match_names((kept[role] for role in roles if role in kept), cohort.kinds)
    return kept | {role: columns.get(kept[role], kept[role]) if role in kept else None for role in roles}
