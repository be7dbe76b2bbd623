"""Risks for every row of a cohort, and the list of those at highest risk."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from ...data.durations import Duration
from ...data.errors import InputError, quoted
from ...models.model import Model
from ...validation.arrays import Flags
from ..intake.inputs import Inputs
from ..report.parts.wording import number
from .files import csv_bytes, write_patient_file
from .horizons import time_name
from .labels import range_in_words
from .patient import tier_time, tiers_of

NOTE = "prediction_note"


@dataclass(frozen=True, eq=False)
class Predictions:
    """`table` is the cohort's rows, in order, followed by the new columns. `column` is the one that ranks them:
    `risk`, or `score` for a model without a baseline."""

    model: Model
    table: pd.DataFrame
    column: str
    summary: str
    doubts: list[str]
    notes: list[str]

    @property
    def warnings(self) -> list[str]:
        """What the checks doubted, and then the notes on single rows, each with its count."""
        return [*self.doubts, *self.notes]

    def ranked(self, top: int | None = None, at_least: float | None = None) -> pd.DataFrame:
        """Highest first. Equal risks share a rank, and are listed or left out together."""
        if at_least is not None and (self.column != "risk" or not 0 < at_least < 1):
            raise InputError("--threshold is a risk between 0 and 1, for a model that gives risks. Write 10% as 0.1.")
        values = self.table[self.column]
        rank = values.rank(method="min", ascending=False)
        listed = (rank <= (top or len(rank))) & (values >= (-np.inf if at_least is None else at_least))
        rows = self.table.loc[listed].copy()
        rows.insert(0, _free_name("rank", list(rows.columns)), rank[listed].to_numpy(dtype=int))
        return rows.sort_values(self.column, ascending=False, kind="stable")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as CSV."""
        write_patient_file(Path(path), csv_bytes(self.table))


def predict_cohort(checked: Inputs, model: Model, times: Sequence[Duration | None]) -> Predictions:
    """Inputs that would stop a validation are refused. The first time gives the column `risk`."""
    cohort, inputs = checked.supplied, model.read_inputs(checked.accepted())
    new = _risk_columns(model, inputs, times) if model.gives_risk else pd.DataFrame({"score": model.score(inputs)})
    column = str(new.columns[0])
    lacking = new[column].isna().to_numpy()
    notes, warnings = _notes(model, inputs, lacking)
    if warnings:
        new[NOTE] = notes
    taken = [*cohort.kinds, *map(str, new.columns)]
    clashing = [name for name in cohort.kinds if name.casefold() in new.columns]
    renamed = {name: _free_name(f"{name}_supplied", taken) for name in clashing}
    warnings += [f"The cohort's own column '{old}' is kept as '{name}'." for old, name in renamed.items()]
    within = f" within {time_name(model, times[0])}" if times[0] else ""
    summary = f"{(~lacking).sum():,} of {len(new):,} rows have a {column}. " + (
        f"The mean risk{within} is {number(float(new[column].mean()), 'percent')}."
        if model.gives_risk
        else "The model has no baseline, so its score only ranks: higher means more at risk."
    )
    table = pd.concat([cohort.frame().rename(columns=renamed), new], axis=1)
    return Predictions(model, table, column, summary, [*map(str, checked.doubts)], warnings)


def _notes(model: Model, inputs: pd.DataFrame, lacking: Flags) -> tuple[pd.Series, list[str]]:
    """Each row's chief reason for doubt, if it has any, and every reason with its count."""
    gaps = inputs[[name for name, variable in model.inputs.items() if variable.missing == "exclude"]].isna()
    if lacking.all():
        empty = [name for name in gaps if gaps[name].to_numpy().all()]
        cause = f"{quoted(empty)} is empty" if empty else "each lacks an input or has an impossible value"
        raise InputError(f"The model '{model.name}' gives no prediction for any row: {cause}. Check those columns.")
    reasons = {
        f"The model's own rule stood in for '{name}'": inputs[name].isna().to_numpy() & ~lacking
        for name in inputs
        if name not in gaps
    }
    for name, variable in model.inputs.items():
        reasons[f"'{name}' is outside the model's range of {range_in_words(variable)}"] = variable.outside(inputs[name])
    reasons["No prediction: a value is impossible in the model's formula"] = lacking & ~gaps.to_numpy().any(axis=1)
    reasons |= {f"No prediction: '{name}' is missing": lacking & gaps[name].to_numpy() for name in gaps}
    codes, warnings = np.full(len(inputs), -1), []
    for code, (reason, rows) in enumerate(reasons.items()):
        if count := int(rows.sum()):
            codes[rows] = code
            warnings.append(f"{reason} ({count:,} {'row' if count == 1 else 'rows'}).")
    return pd.Series(pd.Categorical.from_codes(cast(Sequence[int], codes), pd.Index(list(reasons)))), warnings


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
