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
from .mapping import mapped_cohort, source_columns, source_headers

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


def inspect_inputs(cohort: Cohort, shaping: Shaping, models: Sequence[Model], *, keep_gaps: bool = False) -> Inputs:
    inputs = {name: variable for model in models for name, variable in model.inputs.items()}
    mapped = mapped_cohort(cohort, shaping, inputs, keep_gaps=keep_gaps)
    inspection = Inspection(
        mapped,
        Roles(event=""),
        models=tuple(map(_applied, models)),
        sources=tuple(match_names(source_columns(shaping), mapped.kinds).values()),
        headers=source_headers(shaping),
        expect=Expectations(allowance=0),
    )
    # Under a logarithm, a wrong unit can leave the risks believable. A default or a worked example can still expose
    # it, though one such value is too little to confirm a unit.
    hinted = replace(inspection, models=tuple(map(_with_typical_values, inspection.models, models)))
    checks = run_checks(hinted, shaping.overrides, only=_OF_INPUTS) + run_checks(inspection, only={"unit_unstated"})
    return Inputs(cohort, mapped, checks, frozenset(inputs))


def checked_inputs(cohort: Cohort, shaping: Shaping, models: Sequence[Model]) -> Cohort:
    return inspect_inputs(cohort, shaping, models).accepted()


def _applied(model: Model) -> Applied:
    """Risks are probed early in follow-up, when no sound model expects nearly everyone to have had the event."""
    time = model.times[len(model.times) // 2 if model.continuous else 0] if model.times else None

    def predict(inputs: pd.DataFrame) -> Floats:
        return model.risk(inputs, [time])[:, 0] if model.gives_risk else model.score(inputs)

    score = model.score if model.link else None
    return Applied(model.name, model.inputs, None, is_risk=model.gives_risk, predict=predict, score=score)


def _with_typical_values(applied: Applied, model: Model) -> Applied:
    typical = typical_values(model)
    inputs = {name: own.model_copy(update={"typical": typical.get(name)}) for name, own in model.inputs.items()}
    return replace(applied, inputs=inputs)
