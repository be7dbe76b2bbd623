"""Asks a model what it would predict if one input were converted, and whether that is more believable."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ..columns import numbers_of
from ..mapping.units import Conversion
from .check import Applied, Inspection, Skipped
from .evidence import Fit, Sample

Doubts = dict[str, list[Conversion]]
"""The conversions that each input might need."""

IMPOSSIBLE_EFFECT = 4.0
"""Log-odds between an input's quartiles: no laboratory value multiplies the odds by 55 there."""
_ROWS, _FEWEST_ROWS = 200, 20
_RARE, _ORDINARY, _CERTAIN = 0.001, 0.15, 0.99
_STRANGE = 3.0
# The mean risks beyond which a conversion warns, and stops: one between known units, and a mere power of ten.
_HIGH = {True: (0.35, 0.75), False: (0.6, 0.9)}


@dataclass(frozen=True)
class Suspicion:
    """The first conversion is the likeliest."""

    name: str
    conversions: list[Conversion]
    evidence: str
    mild: bool = False


@dataclass(frozen=True)
class Trial:
    """A model on the sampled rows for which it gives a risk."""

    model: Applied
    sample: Sample
    inputs: pd.DataFrame
    risks: Floats
    fit: Fit

    def changed(self, name: str, conversion: Conversion) -> tuple[Floats, Fit] | None:
        assert self.model.predict is not None
        risks = self.model.predict(with_conversion(self.inputs, name, conversion))
        return None if np.isnan(risks).any() else (risks, self.sample.fit(risks))


def trial_of(study: Inspection, model: Applied) -> Trial | None:
    if model.predict is None or model.predictions is None or not model.is_risk:
        return None
    try:
        sample = study.sample(model.horizon)
    except Skipped:
        return None
    sample = sample.take(~np.isnan(model.predictions[sample.rows]))
    if not sample.enough():
        return None
    risks = model.predictions[sample.rows]
    return Trial(model, sample, inputs_at(study, model, sample.rows), risks, sample.fit(risks))


def numeric_inputs(study: Inspection, model: Applied) -> list[str]:
    return [] if model.is_column else study.present(name for name, v in model.inputs.items() if v.type == "number")


def with_values(inputs: pd.DataFrame, name: str, values: pd.Series | float) -> pd.DataFrame:
    changed = inputs.copy()
    changed[name] = values
    return changed


def with_conversion(inputs: pd.DataFrame, name: str, conversion: Conversion) -> pd.DataFrame:
    return with_values(inputs, name, inputs[name] * conversion.factor + conversion.offset)


def inputs_at(study: Inspection, model: Applied, rows: np.ndarray) -> pd.DataFrame:
    part = study.cohort.take(rows)
    return pd.DataFrame({name: variable.read(part.column(name)) for name, variable in model.inputs.items()})


def some_inputs(study: Inspection, model: Applied) -> pd.DataFrame | None:
    """Rows from all over the file, which may be sorted; None if an input is absent."""
    if len(study.present(model.inputs)) < len(model.inputs):
        return None
    return inputs_at(study, model, np.arange(0, study.cohort.rows, study.cohort.rows // _ROWS + 1))


def recorded(study: Inspection, name: str) -> Floats:
    values = numbers_of(study.cohort.column(name))[:: study.cohort.rows // 100_000 + 1]
    values, codes = values[~np.isnan(values)], list(study.profiles[name].codes)
    return values[~np.isin(values, codes)] if codes else values


def rough(risk: float) -> str:
    return f"{float(f'{100 * risk:.2g}'):g}%"


def effect_between(model: Applied, inputs: pd.DataFrame, name: str, ends: Floats) -> float:
    """How far the score moves, for the median patient, between two values of an input. 0 without a score."""
    if model.score is None:
        return 0.0
    gaps = np.abs(np.subtract(*(model.score(with_values(inputs, name, float(value))) for value in ends)))
    return 0.0 if np.isnan(gaps).all() else float(np.nanmedian(gaps))


def impossible_effects(study: Inspection, model: Applied, doubts: Doubts) -> Iterator[Suspicion]:
    known = {name: found for name, tried in doubts.items() if (found := [c for c in tried if c.source])}
    if not known or (inputs := some_inputs(study, model)) is None:
        return
    for name, tried in known.items():
        ends = np.quantile(recorded(study, name), [0.25, 0.75])
        if effect_between(model, inputs, name, ends) > IMPOSSIBLE_EFFECT:
            after = [effect_between(model, inputs, name, ends * c.factor + c.offset) for c in tried]
            if sane := [c for c, effect in zip(tried, after, strict=True) if effect < IMPOSSIBLE_EFFECT / 2]:
                yield Suspicion(name, sane[:2], "as it stands, it would multiply the risk beyond belief")


def implausible_risks(study: Inspection, model: Applied, doubts: Doubts, remote: Doubts) -> list[Suspicion]:
    """Nearly everyone, or nearly no one, is to have the event, and converting one input would make that ordinary.

    The `remote` doubts count only when the event is all but certain."""
    if not (model.is_risk and (predict := model.predict)) or (inputs := some_inputs(study, model)) is None:
        return []

    def mean_risk(rows: pd.DataFrame) -> float:
        risks = predict(rows)
        return float(np.nanmean(risks)) if (~np.isnan(risks)).sum() >= _FEWEST_ROWS else np.nan

    before, cures = mean_risk(inputs), []
    for name in (name for name in doubts if not model.inputs[name].unit):
        for conversion in doubts[name] + (remote[name] if before > _CERTAIN else []):
            # An age that looks like years is seldom wrong.
            known = conversion.source not in (None, "years")
            large = bool(conversion.offset) or not 1 / 5 < conversion.factor < 5
            if large and (before > _HIGH[known][0] or (known and before < _RARE)):
                after = mean_risk(with_conversion(inputs, name, conversion))
                if _strangeness(after) < min(_strangeness(before) / 2, _STRANGE):
                    cures.append((not known, _strangeness(after), name, conversion, after))
    if not cures:
        return []
    unknown, _, name, *_ = min(cures, key=lambda cure: cure[:2])
    # Shrinking an input to nothing also gives an ordinary risk, so the least change that does is the likeliest.
    own = [cure[3:] for cure in cures if (cure[0], cure[2]) == (unknown, name)]
    own.sort(key=lambda cure: abs(np.log(cure[0].factor)))
    after = own[0][1]
    evidence = f"the mean risk is {rough(before)}, and would be {rough(after)} after converting it"
    evidence += rivals_in_words(cure[2] for cure in cures if cure[0] == unknown and cure[2] != name)
    return [Suspicion(name, [conversion for conversion, _ in own[:2]], evidence, mild=before < _HIGH[not unknown][1])]


def _strangeness(risk: float) -> float:
    """The distance, in log-odds, from an ordinary mean risk."""
    odds = np.clip([risk, _ORDINARY], 1e-9, 1 - 1e-9)
    return float(abs(np.subtract(*np.log(odds / (1 - odds)))))


def rivals_in_words(names: Iterable[str]) -> str:
    rivals = list(dict.fromkeys(names))[:3]
    return f" (converting {' or '.join(map(repr, rivals))} would also do)" if rivals else ""
