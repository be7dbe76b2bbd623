"""How the models are judged and reported."""

from typing import Annotated

from ..settings import Settings, option


def options(
    subgroups: Annotated[list[str] | None, option("--subgroup", "COL", "A column whose groups are judged.")] = None,
    site: Annotated[str | None, option("--site", "COL", "The column that names the hospital or site.")] = None,
    categorical: Annotated[list[str] | None, option("--categorical", "COL", "Numbers that are codes.")] = None,
    thresholds: Annotated[list[float] | None, option("--threshold", "P", "A risk at which to flag.")] = None,
    bootstrap: Annotated[int | None, option("--bootstrap", "N", "Resamples (default 1000).")] = None,
    seed: Annotated[int | None, option("--seed", "N", "Seeds every random step.")] = None,
    min_cell: Annotated[int | None, option("--min-cell", "N", "Hide smaller counts (default 5; 0 is off).")] = None,
    title: Annotated[str | None, option("--title", "TEXT", "The report's title.")] = None,
    outcome_label: Annotated[str | None, option("--outcome-label", "TEXT", "What to call the event.")] = None,
) -> Settings:
    return dict(locals())
