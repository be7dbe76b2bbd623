"""Updating, sample size, assumptions, the sampling design and sensitivity analyses."""

from typing import Annotated

from ..settings import Settings, option


def options(
    update: Annotated[
        str | None, option("--update", "auto|baseline|slope|refit", "Also update the model to this cohort.")
    ] = None,
    sample_size: Annotated[
        bool, option("--sample-size", "", "Report the patients needed for precise results.")
    ] = False,
    assumptions: Annotated[
        bool, option("--assumptions", "", "Test proportional hazards and the shape of each input's effect.")
    ] = False,
    predictors: Annotated[
        list[str] | None, option("--predictor", "COL", "Test this column, in place of the model's inputs.")
    ] = None,
    prevalence: Annotated[
        float | None, option("--prevalence", "P", "Case-control sample: the share of its population with the event.")
    ] = None,
    control_fraction: Annotated[
        float | None, option("--control-fraction", "P", "Case-control sample: the share of controls sampled.")
    ] = None,
    last_event_free: Annotated[
        str | None, option("--last-event-free", "COL", "Place each event midway between this time and its own.")
    ] = None,
    censoring_covariates: Annotated[
        list[str] | None, option("--censoring-covariate", "COL", "Run again with loss to follow-up depending on it.")
    ] = None,
    rerun_only: Annotated[
        list[str] | None, option("--rerun-only", "RULE", "Run again on those for whom this also holds.")
    ] = None,
    rerun_without: Annotated[
        list[str] | None, option("--rerun-without", "RULE", "Run again without this eligibility rule.")
    ] = None,
    rerun_missing: Annotated[
        list[str] | None, option("--rerun-missing", "METHOD", "Run again with this choice of --missing.")
    ] = None,
) -> Settings:
    return {name: value for name, value in locals().items() if value is not False}
