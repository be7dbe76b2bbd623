"""A cohort made ready for prediction, where there is no outcome to check against."""

from collections.abc import Sequence

from ...data.checks.catalogue import refuse_if_stopped, run_checks
from ...data.checks.check import Applied, Inspection
from ...data.checks.expectations import Expectations
from ...data.cohort import Cohort
from ...data.columns import match_names
from ...data.mapping.rules import Shaping
from ...data.roles import Roles
from ...models.model import Model
from ..sources.cohorts import open_cohort
from .mapping import mapped_cohort, source_columns

_OF_INPUTS = {"missing_column", "ambiguous_format", "beyond_limit", "missing_code", "not_a_number", "unknown_level"}
_OF_INPUTS |= {"risk_range", "unit_mismatch", "mixed_units", "code_mismatch"}


def checked_inputs(source: str | Cohort, shaping: Shaping, models: Sequence[Model]) -> Cohort:
    """Every row, in order, with the models' inputs mapped. Inputs that would stop a validation are refused."""
    inputs = {name: variable for model in models for name, variable in model.inputs.items()}
    cohort = mapped_cohort(open_cohort(source, shaping) if isinstance(source, str) else source, shaping, inputs)
    applied = tuple(
        Applied(model.name, model.inputs, None, score=model.score if model.link else None) for model in models
    )
    sources = tuple(match_names(source_columns(shaping), cohort.kinds).values())
    inspection = Inspection(cohort, Roles(event=""), models=applied, sources=sources, expect=Expectations(allowance=0))
    refuse_if_stopped(run_checks(inspection, shaping.overrides, only=_OF_INPUTS))
    return cohort
