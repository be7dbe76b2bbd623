"""Intersections, comparators and risk tiers."""

from typing import Annotated

from ..settings import Settings, option


def options(
    intersections: Annotated[
        list[str] | None, option("--intersect", "COL,COL", "Judge each combination of these columns.")
    ] = None,
    reference_groups: Annotated[
        list[str] | None, option("--reference", "COL=VALUE", "Measure gaps from this group, not the largest.")
    ] = None,
    comparator: Annotated[
        list[str] | None, option("--comparator", "COL", "A column of a simple comparator, fitted on this cohort.")
    ] = None,
    paper_measures: Annotated[
        bool, option("--paper-measures", "", "Add accuracy, F1, Youden, integrated Brier score and mean AUC.")
    ] = False,
    tier_cutoffs: Annotated[
        list[float] | None, option("--tier-cutoff", "P", "A risk or score at which a higher tier begins.")
    ] = None,
    tier_search: Annotated[
        str | None, option("--learn-tiers", "logrank|chisquare", "Learn two or three tiers on --development-cohort.")
    ] = None,
) -> Settings:
    crossed = [[name.strip() for name in text.split(",")] for text in intersections or []]
    return {
        "intersections": crossed,
        "reference_groups": reference_groups,
        "comparator": comparator,
        "paper_measures": paper_measures or None,
        "tier_cutoffs": tier_cutoffs,
        "tier_search": tier_search,
    }
