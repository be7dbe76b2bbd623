"""The models of a study, each with its name in the report and the times that its risks belong to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.durations import Duration
from ...data.errors import InputError
from ...models.model import Model
from ...validation.arrays import Floats
from ..sources.models import with_time_unit
from ..study.models import ModelChoice
from ..study.study import Study


@dataclass(frozen=True)
class Candidate:
    """`only_at` is the one time that its risks are taken for, where the model or the study confines them to one."""

    name: str
    model: Model
    only_at: Duration | None

    def has_risk(self, time: Duration | None) -> bool:
        """A risk belongs to one horizon: at any other, the model only ranks. None is a binary outcome."""
        if not self.model.gives_risk or time is None:
            return self.model.gives_risk
        return self.model.covers(time) if self.only_at is None else self.only_at.matches(time)

    def predict(self, inputs: pd.DataFrame, times: Sequence[Duration | None]) -> Floats:
        """Rows by times: the risk where there is one, and the ranking score elsewhere."""
        with_risk = np.array([self.has_risk(time) for time in times])
        values = np.empty((len(inputs), len(times)))
        if with_risk.any():
            own = [(self.only_at or time) if self.model.times else None for time in times if self.has_risk(time)]
            values[:, with_risk] = self.model.risk(inputs, own)
        if not with_risk.all():
            values[:, ~with_risk] = self.model.score(inputs)[:, None]
        return values


def candidates_of(study: Study, models: Sequence[Model]) -> tuple[Candidate, ...]:
    """Pair each of the study's choices with its opened model. Models that share a name are numbered."""
    found: list[Candidate] = []
    for choice, opened in zip(study.models, models, strict=True):
        model = with_time_unit(opened, study.model_time_unit)
        if any(other.model.digest == model.digest for other in found):
            raise InputError(f"'{model.name}' is given twice. Give each model once; a risk column has one horizon.")
        repeats = sum(other.model.name == model.name for other in found)
        name = f"{model.name} ({repeats + 1})" if repeats else model.name
        found.append(Candidate(name, model, _only_time(study, choice, model)))
    _require_risk_thresholds(study, found[0].model)
    return tuple(found)


def _require_risk_thresholds(study: Study, reviewed: Model) -> None:
    for criterion in study.criteria if reviewed.gives_risk else ():
        if criterion.threshold is not None and not 0 < criterion.threshold < 1:
            raise InputError(
                f"The criterion on '{criterion.metric}' is at {criterion.threshold:g}, and '{reviewed.name}' gives "
                f"risks between 0 and 1. Write it like {criterion.metric}@20%."
            )


def offered_times(model: Model) -> str:
    """The times for which it gives a risk, for a message."""
    if model.continuous:
        return f"any time up to {model.times[-1]}"
    return ", ".join(map(str, model.times if len(model.times) <= 12 else (model.times[0], "...", model.times[-1])))


def _only_time(study: Study, choice: ModelChoice, model: Model) -> Duration | None:
    if not model.gives_risk:
        return None
    horizons = [study.duration(time) for time in study.horizon_times()]
    named = choice.own_horizon(study.time_unit)
    option = f"--{choice.kind} {model.name if choice.kind == 'risk' else 'MODEL'}@5y"
    if named and horizons and not any(map(named.matches, horizons)):
        raise InputError(f"The risks of '{model.name}' are for {named}, which is not a horizon. Add it with --horizon.")
    if not model.times:
        if named is None and len(horizons) > 1:
            raise InputError(
                f"A risk belongs to one horizon, and the study has several. Say which '{model.name}' is for, as in "
                f"{option}."
            )
        return named or next(iter(horizons), None)
    wanted = [named] if named else horizons
    offered = offered_times(model)
    if wanted and not any(map(model.covers, wanted)):
        raise InputError(
            f"The model '{model.name}' has no baseline at {' or '.join(map(str, wanted))}, and a baseline is never "
            f"interpolated or extended. Choose a horizon that it was given for: {offered}."
        )
    if not wanted and (len(model.times) > 1 or model.continuous):
        raise InputError(
            f"The model '{model.name}' gives risks at several times ({offered}), and the outcome has no follow-up. "
            f"Give --time, or say which time the outcome covers, as in {option}."
        )
    return named if wanted else next(iter(model.times))
