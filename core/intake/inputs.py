"""A cohort made ready for prediction, where there is no outcome to check against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ...data.checks.catalogue import refuse_if_stopped, run_checks
from ...data.checks.check import Applied, CheckResult, Finding, Inspection
from ...data.checks.expectations import Expectations
from ...data.cohort import Cohort
from ...data.columns import match_names
from ...data.mapping.rules import Shaping
from ...data.roles import Roles
from ...models.model import Model
from ...validation.arrays import Floats
from ..prediction.typical import typical_values
from .mapping import mapped_cohort, source_columns

_OF_INPUTS = {"missing_column", "ambiguous_format", "beyond_limit", "missing_code", "not_a_number", "unknown_level"}
_OF_INPUTS |= {"risk_range", "unit_mismatch", "mixed_units", "code_mismatch"}


@dataclass(frozen=True, eq=False)
class Inputs:
    """`mapped` has every row of `supplied`, in order, with the columns that the models take."""

    supplied: Cohort
    mapped: Cohort
    checks: list[CheckResult]
    names: frozenset[str]

    @property
    def stops(self) -> list[Finding]:
        return [finding for check in self.checks for finding in check.findings if finding.severity == "stop"]

    @property
    def doubts(self) -> list[Finding]:
        """The warnings about the models' inputs, and the stops that were overridden."""
        warnings = (finding for check in self.checks for finding in check.findings if finding.severity != "stop")
        return [finding for finding in warnings if finding.column in self.names or finding.override]

    @property
    def published_doubts(self) -> list[Finding]:
        """For a report: without counts, which could be small."""
        return [replace(finding, count=None, remedies=()) for finding in self.doubts]

    def accepted(self) -> Cohort:
        """The mapped cohort. Inputs that would stop a validation are refused."""
        refuse_if_stopped(self.checks)
        return self.mapped


def inspect_inputs(cohort: Cohort, shaping: Shaping, models: Sequence[Model]) -> Inputs:
    inputs = {name: variable for model in models for name, variable in model.inputs.items()}
    mapped = mapped_cohort(cohort, shaping, inputs)
    sources = tuple(match_names(source_columns(shaping), mapped.kinds).values())
    applied = tuple(map(_applied, models))
    inspection = Inspection(mapped, Roles(event=""), models=applied, sources=sources, expect=Expectations(allowance=0))
    return Inputs(cohort, mapped, run_checks(inspection, shaping.overrides, only=_OF_INPUTS), frozenset(inputs))


def checked_inputs(cohort: Cohort, shaping: Shaping, models: Sequence[Model]) -> Cohort:
    return inspect_inputs(cohort, shaping, models).accepted()


def inputs_and_doubts(cohort: Cohort, shaping: Shaping, models: Sequence[Model]) -> tuple[Cohort, list[str]]:
    inputs = inspect_inputs(cohort, shaping, models)
    return inputs.accepted(), list(map(str, inputs.doubts))


def _applied(model: Model) -> Applied:
    """Risks are probed early in follow-up, when no sound model expects nearly everyone to have had the event.

    Under a logarithm, a wrong unit can leave the risks believable. So each input is also held against whatever value
    the model's file gives for it, if only that of a worked example."""
    time = model.times[len(model.times) // 2 if model.continuous else 0] if model.times else None

    def predict(inputs: pd.DataFrame) -> Floats:
        return model.risk(inputs, [time])[:, 0] if model.gives_risk else model.score(inputs)

    typical = typical_values(model)
    inputs = {
        name: variable.model_copy(update={"typical": typical.get(name)}) for name, variable in model.inputs.items()
    }
    score = model.score if model.link else None
    return Applied(model.name, inputs, None, is_risk=model.gives_risk, predict=predict, score=score)
