"""A cohort made ready for prediction, where there is no outcome to check against."""

from collections.abc import Sequence

import pandas as pd

from ...data.checks.catalogue import refuse_if_stopped, run_checks
from ...data.checks.check import Applied, Inspection
from ...data.checks.expectations import Expectations
from ...data.cohort import Cohort
from ...data.columns import match_names
from ...data.mapping.rules import Shaping
from ...data.roles import Roles
from ...models.model import Model
from ...validation.arrays import Floats
from ..sources.cohorts import open_cohort
from .mapping import mapped_cohort, source_columns

_OF_INPUTS = {"missing_column", "ambiguous_format", "beyond_limit", "missing_code", "not_a_number", "unknown_level"}
_OF_INPUTS |= {"risk_range", "unit_mismatch", "mixed_units", "code_mismatch"}


def checked_inputs(source: str | Cohort, shaping: Shaping, models: Sequence[Model]) -> Cohort:
    """Every row, in order, with the models' inputs mapped. Inputs that would stop a validation are refused."""
    return inputs_and_doubts(source, shaping, models)[0]


def inputs_and_doubts(source: str | Cohort, shaping: Shaping, models: Sequence[Model]) -> tuple[Cohort, list[str]]:
    """The same, with the warnings about those inputs."""
    inputs = {name: variable for model in models for name, variable in model.inputs.items()}
    cohort = mapped_cohort(open_cohort(source, shaping) if isinstance(source, str) else source, shaping, inputs)
    sources = tuple(match_names(source_columns(shaping), cohort.kinds).values())
    applied = tuple(map(_applied, models))
    inspection = Inspection(cohort, Roles(event=""), models=applied, sources=sources, expect=Expectations(allowance=0))
    refuse_if_stopped(results := run_checks(inspection, shaping.overrides, only=_OF_INPUTS))
    return cohort, [str(finding) for result in results for finding in result.findings if finding.column in inputs]


def _applied(model: Model) -> Applied:
    """Risks are probed early in follow-up, when no sound model expects nearly everyone to have had the event."""
    time = model.times[len(model.times) // 2 if model.continuous else 0] if model.times else None

    def predict(inputs: pd.DataFrame) -> Floats:
        return model.risk(inputs, [time])[:, 0] if model.gives_risk else model.score(inputs)

    score = model.score if model.link else None
    return Applied(model.name, model.inputs, None, is_risk=model.gives_risk, predict=predict, score=score)
