"""Which groups, sites, tiers and comparators are judged."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ...data.specifications import Specification

TierSearch = Literal["logrank", "chisquare"]
MOST_CUTOFFS = 5


def _crossable(columns: tuple[str, ...]) -> tuple[str, ...]:
    if not 2 <= len(set(columns)) == len(columns) <= 3:
        raise ValueError("an intersection takes two or three different columns; give that many with --intersect")
    return columns


class ComparisonSettings(Specification):
    subgroups: tuple[str, ...] = Field(default=(), max_length=50, description="Columns whose groups are judged apart.")
    intersections: tuple[Annotated[tuple[str, ...], AfterValidator(_crossable)], ...] = Field(
        default=(), max_length=10, description="Sets of two or three columns whose combinations are judged apart."
    )
    reference_groups: tuple[str, ...] = Field(
        default=(), max_length=60, description="Like sex=M: where gaps are measured from, if not the largest group."
    )
    site: str | None = Field(default=None, description="The column that names each patient's hospital or site.")
    comparator: tuple[str, ...] = Field(
        default=(), max_length=10, description="The columns of a simple comparator, cross-fitted on this cohort."
    )
    paper_measures: bool = Field(
        default=False, description="Add accuracy, F1, the Youden threshold, integrated Brier score and mean AUC."
    )
    tier_cutoffs: Annotated[tuple[float, ...], AfterValidator(lambda given: tuple(sorted(set(given))))] = Field(
        default=(), max_length=MOST_CUTOFFS, description="The risks, or scores, at which each higher tier begins."
    )
    tier_search: TierSearch | None = Field(
        default=None, description="Learn two tiers (logrank) or three (chisquare) on the development cohort."
    )

    @model_validator(mode="after")
    def _tiers_have_one_source(self) -> Self:
        if self.tier_search and self.tier_cutoffs:
            raise ValueError("--tier-cutoff gives the tiers and --learn-tiers learns them; use only one")
        return self

    def attributes(self) -> tuple[str, ...]:
        """The columns judged for fairness. A column of an intersection is also judged alone."""
        return tuple(dict.fromkeys([*self.subgroups, *(name for crossed in self.intersections for name in crossed)]))

    def groupings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.attributes(), *([self.site] if self.site else [])]))
