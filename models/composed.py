"""A model composed of data-only parts: what imports convert to, and what trained models are saved as."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.durations import Duration
from ..data.specifications import specify
from ..data.variables import Variable
from ..validation.arrays import Floats, Ints
from ..validation.tasks import map_tasks
from .archive import SUFFIX, archive_digest, parts_within, read_archive, write_archive
from .column import ColumnModel
from .description import Description
from .formula.model import FormulaModel
from .model import Model, Terms
from .parts.combining import Prepared
from .parts.estimators import Linear, Probability
from .parts.formulas import FormulaPart
from .parts.part import Estimator, Step, require
from .parts.steps import Chain

_CELLS_AT_ONCE = 2_000_000


def input_matrix(inputs: pd.DataFrame, variables: Mapping[str, Variable]) -> Floats:
    """What a model's first step receives: a column for each input, a category as the number of its level."""
    matrix = np.empty((len(inputs), len(variables)))
    for place, (name, variable) in enumerate(variables.items()):
        values = variable.filled(inputs[name])
        matrix[:, place] = values.cat.codes.where(values.notna()) if variable.levels else values
    return matrix


class ComposedModel(Model):
    """inputs -> `input_matrix` -> steps -> estimator. `learner` names it in a sentence: "a random survival forest".

    An input whose gaps a step or the trees deal with needs `missing="model"`; otherwise its row gets NaN.
    """

    suffix = SUFFIX

    def __init__(self, description: Description, steps: Sequence[Step], estimator: Estimator, learner: str) -> None:
        self._describe(description)
        self.about, self.steps, self.estimator, self.learner = description, tuple(steps), estimator, learner
        self.times = tuple(Duration(time, description.time_unit or "days") for time in estimator.risk_times.tolist())
        self.lacks_time_unit = bool(self.times) and description.time_unit is None
        self.ignores_competing_events = bool(self.times) and not description.allows_for_competing_events
        if description.horizon and estimator.gives_risk and not self.times:
            self.times = (Duration.parse(description.horizon, None),)
        self.gives_risk, self.continuous, self.link = estimator.gives_risk, estimator.continuous, estimator.link
        self.holds_patient_data = any(part.holds_patient_data for part in self.parts)
        self.method = f"Predictions were computed, without refitting, from {learner} of {len(self.inputs)} inputs."
        self._chain = Chain(steps=self.steps)
        self.origins: Ints = self._chain.origins(np.arange(len(self.inputs)))
        """For each column of `encode`, the place of its input among `inputs`; -1 where it mixes several."""

    @classmethod
    def of(cls, model: Model) -> "ComposedModel":
        """Any model, in the form that can be recalibrated or stacked."""
        if isinstance(model, FormulaModel):
            keys = model.formula.model_dump(include=set(Description.model_fields))
            incidence = model.formula.link in ("fine_gray", "cause_specific")
            about = Description.model_validate(keys | {"allows_for_competing_events": incidence})
            return cls(about, (), FormulaPart.of(model), "a formula")
        if isinstance(model, ColumnModel):
            column = Linear(coefficients=np.array([model.factor]))
            about = Description(name=model.name[:100], inputs=dict(model.inputs))
            return cls(about, (), Probability(inner=column) if model.gives_risk else column, "a vendor's output")
        assert isinstance(model, cls)
        return model

    @classmethod
    def read(cls, path: Path, name: str) -> "ComposedModel":
        """Open an archive and try it on one row, so that parts which do not fit together fail here."""
        content = read_archive(path, name)
        require(isinstance(content["estimator"], Estimator), "it holds no estimator")
        about = Description.model_validate(content["description"])
        model = cls(about, content["steps"], content["estimator"], str(content["learner"])[:200])
        with np.errstate(all="ignore"):
            x = model._chain.apply(np.zeros((2, len(model.inputs))))
            require(x.shape == (2, len(model.origins)) and model.estimator.score(x).shape == (2,), "its parts differ")
            if model.gives_risk:
                require(model.estimator.risk(x, model.estimator.risk_times[-1:]).shape == (2, 1), "its parts differ")
        return model

    @cached_property
    def digest(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        return archive_digest(self._content())

    @property
    def parts(self) -> list[Any]:
        return list(parts_within((*self.steps, self.estimator)))

    def as_member(self) -> Estimator:
        """Steps and estimator as one part, for a stack of models that have the same inputs."""
        return Prepared(step=self._chain, inner=self.estimator)

    def encode(self, inputs: pd.DataFrame) -> Floats:
        """The columns that the estimator receives."""
        return self._chain.apply(input_matrix(inputs, self.inputs))

    def own_times(self, times: Sequence[Duration | None]) -> Floats:
        """The times as the estimator takes them."""
        return np.array([self._own_time(time) for time in times] if len(self.estimator.risk_times) else [])

    def score(self, inputs: pd.DataFrame) -> Floats:
        return self._in_blocks(self.estimator.score, inputs)

    def risk(self, inputs: pd.DataFrame, times: Sequence[Duration | None]) -> Floats:
        return _widened(self._in_blocks(partial(self.estimator.risk, times=self.own_times(times)), inputs), len(times))

    def risk_from_score(self, score: Floats, times: Sequence[Duration | None]) -> Floats:
        return _widened(self.estimator.risk_from_score(score, self.own_times(times)), len(times))

    def terms(self, inputs: pd.DataFrame) -> Terms | None:
        if (self.origins < 0).any() or (found := self.estimator.addends(self.encode(inputs))) is None:
            return None
        addends, constant = found
        terms: Terms = {(name,): addends[:, self.origins == at].sum(axis=1) for at, name in enumerate(self.inputs)}
        return terms | {(): np.full(len(inputs), constant)}

    def described(self, **changes: Any) -> "ComposedModel":
        about = specify(Description, self.about.model_dump() | changes, f"The model '{self.name}'")
        return ComposedModel(about, self.steps, self.estimator, self.learner)

    def write(self, path: Path) -> None:
        write_archive(self._content(), path)

    def _content(self) -> dict[str, Any]:
        about = self.about.model_dump(mode="json", exclude_defaults=True)
        return {"description": about, "learner": self.learner, "steps": self.steps, "estimator": self.estimator}

    def _in_blocks(self, predict: Callable[[Floats], Floats], inputs: pd.DataFrame) -> Floats:
        x = input_matrix(inputs, self.inputs)
        blocks = np.array_split(x, 1 + len(x) * max(len(self.origins), 64) // _CELLS_AT_ONCE)
        found = map_tasks(partial(_predict_block, self._chain, predict), blocks)
        values = np.concatenate(found) if len(found) > 1 else found[0]
        values[np.isnan(x[:, [variable.missing != "model" for variable in self.inputs.values()]]).any(axis=1)] = np.nan
        return values


def _predict_block(step: Step, predict: Callable[[Floats], Floats], x: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return predict(step.apply(x))


def _widened(risk: Floats, times: int) -> Floats:
    return risk if risk.shape[1] == times else np.repeat(risk, times, axis=1)
