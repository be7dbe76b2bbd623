"""Policies, the inventory and monitoring."""

from typing import Annotated

from ..settings import Settings, option


def options(
    criteria: Annotated[list[str] | None, option("--criterion", "RULE", "Such as 'auc>=0.7 in subgroups'.")] = None,
    policy: Annotated[str | None, option("--policy", "FILE|NAME", "A set of criteria, or 'example'.")] = None,
    fail_on: Annotated[
        str | None, option("--fail-on", "not-met|inconclusive", "Exit with status 3 on that finding or a worse one.")
    ] = None,
    model_name: Annotated[str | None, option("--model-name", "TEXT", "The model's name in the inventory.")] = None,
    model_version: Annotated[str | None, option("--model-version", "TEXT", "Its version there.")] = None,
    monitor_by: Annotated[str | None, option("--monitor-by", "COL", "Dates by which to split the cohort.")] = None,
    period: Annotated[str | None, option("--period", "month|quarter|year", "The length of each period.")] = None,
    outcome_window: Annotated[
        str | None, option("--outcome-window", "H", "How long a yes or no outcome takes to be known, or 0.")
    ] = None,
) -> Settings:
    settings = dict(locals())
    if policy:
        from ...governance.policies import policy_settings

        settings |= policy_settings(policy, criteria or ())
    return settings
