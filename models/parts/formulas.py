"""A formula model as a piece of a larger one."""

from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from ...data.durations import Duration
from ...validation.arrays import Floats
from ..formula.model import FormulaModel
from ..formula.specification import Formula
from .part import Estimator, Part


class FormulaPart(Estimator):
    """Takes one column for each of the formula's inputs, a category as the number of its level."""

    kind = "formula"
    content: str

    @classmethod
    def of(cls, model: FormulaModel) -> "FormulaPart":
        return cls(content=model.formula.model_dump_json(exclude_defaults=True))

    @cached_property
    def model(self) -> FormulaModel:
        return FormulaModel(Formula.model_validate_json(self.content))

    @property
    def gives_risk(self) -> bool:
        return self.model.gives_risk

    @property
    def risk_times(self) -> Floats:
        return np.array([] if self.model.formula.horizon else [time.amount for time in self.model.times])

    @property
    def continuous(self) -> bool:
        return self.model.continuous

    def score(self, x: Floats) -> Floats:
        return self.model.score(self._frame(x))

    def risk(self, x: Floats, times: Floats) -> Floats:
        unit = self.model.formula.time_unit or "days"
        return self.model.risk(self._frame(x), [Duration(t, unit) for t in times] if len(self.risk_times) else [None])

    def _frame(self, x: Floats) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        for values, (name, variable) in zip(x.T, self.model.inputs.items(), strict=True):
            columns[name] = values
            if variable.levels:
                codes = cast(Any, np.nan_to_num(values, nan=-1).astype(int))
                columns[name] = pd.Categorical.from_codes(codes, pd.Index(variable.levels))
        return pd.DataFrame(columns)


PARTS: tuple[type[Part], ...] = (FormulaPart,)
