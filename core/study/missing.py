"""What is done about missing inputs, and how cohorts are compared."""

from typing import Literal

from pydantic import Field

from ...data.specifications import Specification
from ...data.variables import Summary

MissingInputs = Literal["multiple", "median", "missforest", "exclude"]
MOST_IMPUTATIONS = 200


class PublishedCohort(Specification):
    """A development cohort as a paper's baseline table gives it."""

    patients: int | None = Field(default=None, ge=2, description="How many there were; limits and tests need it.")
    columns: dict[str, Summary] = Field(min_length=1, max_length=500, description="By this study's column names.")


class MissingDataSettings(Specification):
    missing: MissingInputs = Field(
        default="multiple", description="What is done about a missing input for which the model has no rule."
    )
    imputations: int | None = Field(
        default=None, ge=5, le=MOST_IMPUTATIONS, description="How many; by default 20, and fewer in a large cohort."
    )
    imputation_learner: Literal["regression", "cart", "forest"] = Field(
        default="regression", description="The model of each incomplete column in multiple imputation."
    )
    imputation_sweeps: int = Field(default=10, ge=1, le=100, description="Passes over the incomplete columns.")
    impute_with: tuple[str, ...] = Field(default=(), max_length=100, description="More columns to impute from.")
    compare_by: tuple[str, ...] = Field(
        default=(), max_length=20, description="Columns whose groups get a baseline table."
    )
    development_cohort: str | None = Field(
        default=None, description="The patients that the model was built on, in the model's names and units."
    )
    development_summaries: PublishedCohort | None = Field(default=None, description="Or their published summaries.")
    attrition_tables: bool = Field(default=False, description="Tabulate excluded, incomplete and lost patients.")
    correlations: bool = Field(default=False, description="Draw Spearman correlations between characteristics.")
    weight_for_inclusion: bool = Field(
        default=False, description="Repeat the main results, weighted for the probability of being analysed."
    )

    def imputation_count(self, rows: int) -> int:
        return self.imputations or (20 if rows <= 50_000 else 10 if rows <= 200_000 else 5)
