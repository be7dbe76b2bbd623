"""Risks for every row of a cohort, and the list of those at highest risk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.durations import Duration
from ...data.errors import InputError, quoted
from ...models.model import Model
from .patient import range_in_words, tier_time, tiers_of

NOTE = "prediction_note"


@dataclass(frozen=True)
class Predictions:
    """`table` is the cohort's rows, in order, followed by the new columns. `column` is the one that ranks them:
    `risk`, or `score` for a model without a baseline."""

    table: pd.DataFrame
    column: str
    warnings: list[str]

    @property
    def predicted(self) -> int:
        return int(self.table[self.column].notna().sum())

    def ranked(self, top: int | None = None, at_least: float | None = None) -> pd.DataFrame:
        """Highest first. Equal risks share a rank, and are listed or left out together."""
        if at_least is not None and (self.column != "risk" or not 0 < at_least < 1):
            raise InputError("--threshold is a risk between 0 and 1, for a model that gives risks. Write 10% as 0.1.")
        values = self.table[self.column]
        rank = values.rank(method="min", ascending=False)
        listed = (rank <= (top or len(rank))) & (values >= (-np.inf if at_least is None else at_least))
        rows = self.table[listed].sort_values(self.column, ascending=False, kind="stable")
        rows.insert(0, _free_name("rank", list(rows.columns)), rank[rows.index].astype(int))
        return rows


def predict_rows(supplied: Cohort, mapped: Cohort, model: Model, times: Sequence[Duration | None]) -> Predictions:
    """`mapped` has the rows of `supplied` and the model's inputs, checked. The first time gives the column `risk`."""
    inputs = model.read_inputs(mapped)
    new = _risk_columns(model, inputs, times) if model.gives_risk else pd.DataFrame({"score": model.score(inputs)})
    column = str(new.columns[0])
    lacking = new[column].isna().to_numpy()
    gaps = inputs[[name for name, variable in model.inputs.items() if variable.missing == "exclude"]].isna()
    if lacking.all():
        empty = [name for name in gaps if gaps[name].all()]
        cause = f"{quoted(empty)} is empty" if empty else "each lacks an input or has an impossible value"
        raise InputError(f"The model '{model.name}' gives no prediction for any row: {cause}. Check those columns.")
    notes, warnings = np.zeros(len(new), int), []
    reasons = [
        (v.outside(inputs[name]), f"'{name}' is outside the model's range of {range_in_words(v)}")
        for name, v in model.inputs.items()
    ]
    incomplete = lacking & gaps.any(axis=1).to_numpy()
    reasons += [(lacking & ~incomplete, "No prediction: a value is impossible in the model's formula")]
    reasons += [(lacking & gaps[name].to_numpy(), f"No prediction: '{name}' is missing") for name in gaps]
    for place, (rows, reason) in enumerate(reasons):
        if count := int(rows.sum()):
            notes[rows] = place + 1
            warnings.append(f"{reason} ({count:,} {'row' if count == 1 else 'rows'}).")
    if warnings:
        new[NOTE] = pd.Series(notes).map(dict(enumerate((reason for _, reason in reasons), 1))).astype("category")
    taken = [*supplied.kinds, *map(str, new.columns)]
    clashing = [name for name in supplied.kinds if name.casefold() in new.columns]
    renamed = {name: _free_name(f"{name}_supplied", taken) for name in clashing}
    warnings += [f"The cohort's own column '{old}' is kept as '{name}'." for old, name in renamed.items()]
    return Predictions(pd.concat([supplied.frame().rename(columns=renamed), new], axis=1), column, warnings)


def _risk_columns(model: Model, inputs: pd.DataFrame, times: Sequence[Duration | None]) -> pd.DataFrame:
    further = [f"risk_{t.amount:g}{'' if model.lacks_time_unit else f'_{t.unit}'}" for t in times[1:] if t]
    new = pd.DataFrame(model.risk(inputs, times), columns=pd.Index(["risk", *further]))
    own = tier_time(model)
    at = [place for place, time in enumerate(times) if time == own or (time and own and time.matches(own))]
    if at and (tiers := tiers_of(model, new.iloc[:, at[0]].to_numpy())) is not None:
        new["risk_tier"] = tiers
    return new


def _free_name(name: str, taken: list[str]) -> str:
    while name in taken:
        name += "_"
    return name
