"""Missing inputs, and comparisons between sets of patients."""

from pathlib import Path
from typing import Annotated

from ..settings import Settings, option


def options(
    missing: Annotated[
        str | None, option("--missing", "HOW", "Missing inputs: multiple (default), median, missforest or exclude.")
    ] = None,
    imputations: Annotated[int | None, option("--imputations", "N", "How many (default 20; fewer if large).")] = None,
    imputation_learner: Annotated[
        str | None, option("--imputation-learner", "NAME", "regression (default), cart or forest.")
    ] = None,
    imputation_sweeps: Annotated[int | None, option("--imputation-sweeps", "N", "Passes (default 10).")] = None,
    impute_with: Annotated[list[str] | None, option("--impute-with", "COL", "Also impute from this column.")] = None,
    compare_by: Annotated[list[str] | None, option("--compare-by", "COL", "A baseline table of its groups.")] = None,
    development_cohort: Annotated[
        str | None, option("--development-cohort", "FILE", "The patients that the model was built on.")
    ] = None,
    development_summaries: Annotated[
        Path | None, option("--development-summaries", "FILE", "Or their published summaries, as YAML.")
    ] = None,
    attrition_tables: Annotated[
        bool | None, option("--attrition-tables", "", "Tabulate excluded, incomplete and lost patients.")
    ] = None,
    correlations: Annotated[bool | None, option("--correlations", "", "Add a Spearman heat map.")] = None,
    weight_for_inclusion: Annotated[
        bool | None, option("--weight-for-inclusion", "", "Re-run weighted for the probability of being analysed.")
    ] = None,
) -> Settings:
    given = dict(locals())
    from ....data.specifications import read_mapping

    return given | {"development_summaries": development_summaries and read_mapping(development_summaries)}
