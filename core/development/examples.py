"""A runnable example of each recipe, on a public stand-in for its paper's cohort."""

from typing import Any

from ...data.errors import InputError, nearest
from ...data.stand_ins import SIMULATED_GROUPS
from .claims.events import SIMULATED_EVENTS

_DEATH = {"event": "death", "time": "days", "time_unit": "days", "outcome_label": "death"}
EXAMPLES: dict[str, dict[str, Any]] = {
    "parsimonious-survival": {
        "cohort": "example:olmsted-earlier",
        "external": "example:olmsted-later",
        "horizons": ["5y"],
        **_DEATH,
    },
    "tiered-risk": {
        "cohort": "example:nmes",
        "external": "example:nmes-west",
        "event": "limited",
        "outcome_label": "limited daily activities",
    },
    "penalised-survival": {"cohort": "example:support-sepsis", "horizons": ["30d"], **_DEATH},
    "dynamic-risk": {
        "cohort": "example:pbc-visits",
        "id": "id",
        "measured_at": "day",
        "landmark_step": "1y",
        **_DEATH,
        "event": "status",
        "event_value": "died",
        "competing_values": ["transplant"],
        "horizons": ["2y"],
        "severity": "worst_oedema",
    },
    "claims-nowcast": {
        "cohort": "example:simulated-claims",
        "id": "id",
        "event": "disabled_on",
        "outcome_label": "simulated disability within a year",
        "claims": {
            "events": SIMULATED_EVENTS,
            "id": "id",
            "groups": SIMULATED_GROUPS,
            "birth_date": "born",
            "outcome_date": "disabled_on",
        },
    },
}


def example_settings(recipe: str) -> dict[str, Any]:
    if recipe not in EXAMPLES:
        raise InputError(f"There is no example for '{recipe}'. {nearest(recipe, EXAMPLES)}")
    return {"recipe": recipe, **EXAMPLES[recipe]}
