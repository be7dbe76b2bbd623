"""Is each input in the unit, and the coding, that the model was made for?

Where the model's file does not say, the outcome is asked: an input is suspect when the risks are far from those
observed, and one plausible conversion of that input alone puts them right without harming the fit in any other way.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ..columns import numbers_of
from ..mapping.rules import ColumnRule
from ..mapping.scales import mixed_units, scale_mismatch
from ..mapping.units import POWERS_OF_TEN, Conversion, conversions_for, quantity_of
from .check import Applied, Check, Inspection, NotApplicable, Problem, Remedy, Skipped
from .evidence import Fit, Sample
from .probing import (
    Doubts,
    Suspicion,
    effect_between,
    implausible_risks,
    impossible_effects,
    inputs_at,
    recorded,
    rivals_in_words,
    rough,
    some_inputs,
    with_conversion,
    with_values,
)

MOST_PROBED = 40
CLEAR, SUGGESTIVE, CHANCE = 25.0, 10.0, 4.0
"""Differences of deviance."""
FAR, NOTICEABLE, NEAR = 0.9, 0.5, 0.35
"""Shifts of log-odds: odds that are off by 2.5, 1.6 and 1.4 times."""
ABSURD = 2.5
"""A shift at which even a column that looks usual is doubted: the model may take age in decades."""
NEGLIGIBLE = 0.05


@dataclass(frozen=True)
class _Trial:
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


def _trial(study: Inspection, model: Applied) -> _Trial | None:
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
    return _Trial(model, sample, inputs_at(study, model, sample.rows), risks, sample.fit(risks))


def _numeric_inputs(study: Inspection, model: Applied) -> list[str]:
    return [] if model.is_column else study.present(name for name, v in model.inputs.items() if v.type == "number")


def _mismatch(found: Suspicion) -> Problem:
    name, (conversion, *rest) = found.name, found.conversions
    others = "".join(f" Or it may need {other}." for other in rest)
    return Problem(
        f"'{name}' {'may be' if found.mild else 'seems to be'} in another unit than the model's: {found.evidence}.",
        "Every predicted risk would be wrong.",
        f'Check its unit. The likely conversion is {conversion}: --convert "{name}={conversion.typed()}".{others}',
        name,
        mild=found.mild,
        remedies=tuple(
            Remedy(f"Convert by {c}", ColumnRule(factor=c.factor, offset=c.offset)) for c in found.conversions
        ),
    )


def _unit_mismatch(study: Inspection) -> Iterator[Problem]:
    models = [model for model in study.models if _numeric_inputs(study, model)]
    if not models:
        raise NotApplicable
    for model in models:
        yield from map(_mismatch, _suspicions(study, model))


def _suspicions(study: Inspection, model: Applied) -> list[Suspicion]:
    found, medians = [], {}
    for name in _numeric_inputs(study, model):
        variable, values = model.inputs[name], recorded(study, name)
        if len(np.unique(values[:: len(values) // 2000 + 1])) <= 2:
            continue
        if conversion := scale_mismatch(name, variable, values, study.cohort.labels.get(name, name)):
            evidence = f"its values centre on about {float(f'{np.median(values):.2g}'):g}, unlike the model's"
            found.append(Suspicion(name, [conversion], evidence))
        elif variable.summary is None:
            medians[name] = float(np.median(values))
    if found or not medians:
        return found
    doubts, remote = (_doubts(model, medians, any_power=wide) for wide in (False, True))
    if (trial := _trial(study, model)) is None:
        return list(impossible_effects(study, model, doubts)) or implausible_risks(study, model, doubts, remote)
    found = _against_outcome(trial, doubts)
    if all(suspicion.mild for suspicion in found):
        found = list(impossible_effects(study, model, doubts)) or found
    return found or (_against_outcome(trial, remote) if abs(trial.fit.shift) > ABSURD else [])


def _doubts(model: Applied, medians: dict[str, float], *, any_power: bool) -> Doubts:
    doubts = {}
    for name in sorted(medians, key=lambda name: quantity_of(name) is None)[:MOST_PROBED]:
        variable, median = model.inputs[name], medians[name]
        tried = POWERS_OF_TEN if any_power else conversions_for(quantity_of(name, variable.label), median)
        doubts[name] = [c for c in tried if variable.limits[0] <= median * c.factor + c.offset <= variable.limits[1]]
    return doubts


def _against_outcome(trial: _Trial, doubts: Doubts) -> list[Suspicion]:
    if abs(trial.fit.shift) < NEAR / 2:
        return []
    suspects = []
    for name, tried in doubts.items():
        for conversion in tried:
            if (changed := trial.changed(name, conversion)) and (strength := _strength(trial, conversion, *changed)):
                suspects.append(
                    (-strength, changed[1].deviance - CHANCE * bool(conversion.source), name, conversion, changed[1])
                )
    if not suspects:
        return []
    strength, least, name, *_ = min(suspects, key=lambda suspect: suspect[:2])
    # Among conversions that fit about equally well, the order in which they were tried puts the usual one first.
    close = [
        found[3:] for found in suspects if (found[0], found[2]) == (strength, name) and found[1] < least + SUGGESTIVE
    ]
    fit = close[0][1]
    evidence = (
        f"the mean predicted risk is {rough(trial.fit.mean)} where about {rough(trial.sample.observed)} is observed, "
        f"and would be {rough(fit.mean)} after converting it"
    )
    evidence += rivals_in_words(other for same, _, other, *_ in suspects if same == strength and other != name)
    return [Suspicion(name, [conversion for conversion, _ in close[:2]], evidence, mild=strength == -1)]


def _strength(trial: _Trial, conversion: Conversion, risks: Floats, after: Fit) -> int:
    """2 stops the run, 1 warns. Poor calibration alone is a result of the study, and gives 0."""
    before, off = trial.fit, abs(trial.fit.shift)
    better_shape = before.shifted - after.shifted
    tolerated = max(NEAR, 2 / np.sqrt(trial.sample.case.sum()), off / (2 if conversion.source else 3))
    if before.deviance - after.deviance < SUGGESTIVE or better_shape < -CHANCE or abs(after.shift) > tolerated:
        return 0
    if conversion.source and not 1 / 5 < conversion.factor < 5:
        return 2 if off >= NOTICEABLE or better_shape > CHANCE else 1
    # An overfitted model gains from shrinking any one input, and gains more from shrinking them all.
    shrunk = 1 / (1 + (1 / np.clip(risks, 1e-9, 1) - 1) ** 0.6)
    if after.shifted - trial.sample.fit(shrunk).shifted > max(CLEAR, better_shape):
        return 1
    if better_shape > CLEAR and off >= NEAR:
        return 2
    # Under a logarithm, a change of unit moves every patient alike and leaves the ranking as it was.
    same_ranking = pd.Series(risks).corr(pd.Series(trial.risks), method="spearman") > 0.97
    shifts_all = same_ranking and _is_logarithmic(trial, risks)
    if off >= FAR and (shifts_all or better_shape > SUGGESTIVE):
        return 2
    return int(off >= NOTICEABLE and (shifts_all or better_shape > CHANCE))


def _is_logarithmic(trial: _Trial, risks: Floats) -> bool:
    """Whether everyone's log-odds, or everyone's log-hazard, moved by about the same amount."""
    both = np.clip([trial.risks, risks], 1e-12, 1 - 1e-12)
    moves = (np.subtract(*np.log(scale)) for scale in (both / (1 - both), -np.log1p(-both)))
    return any(np.std(move) < 0.2 * abs(np.mean(move)) for move in moves)


def _mixed_units(study: Inspection) -> Iterator[Problem]:
    known = [(name, quantity) for name in study.measured if (quantity := quantity_of(name))]
    if not known:
        raise NotApplicable
    for name, quantity in known:
        if quantity.words[0] not in ("age", "crp") and (
            found := mixed_units(quantity, numbers_of(study.cohort.column(name)))
        ):
            message = f"'{name}' seems to mix {found[0]} and {found[1]}."
            fix = "Put it in one unit, in the file or as a derived column."
            yield Problem(message, "Some patients' risks would be far off.", fix, name, found[2])


def _code_mismatch(study: Inspection) -> Iterator[Problem]:
    """A number that is only ever 1 or 2 is usually a 0/1 indicator in another coding."""
    models = [model for model in study.models if _numeric_inputs(study, model) and model.name]
    if not models:
        raise NotApplicable
    for model in models:
        for name in _numeric_inputs(study, model):
            variable, values = model.inputs[name], recorded(study, name)
            if not (np.isin(values[:100], (1, 2)).all() and np.array_equal(np.unique(values), (1, 2))):
                continue
            summary, typical = variable.summary, variable.typical
            highest = max(summary.quantiles.values(), default=summary.mean or 2) if summary else 2
            centre = typical if isinstance(typical, float) else 1.0
            declared = variable.limits[1] < 2 or highest <= 1 or 0 < centre < 1
            described = variable.range or summary or centre > 1
            if doubt := 2 if declared else 0 if described else _doubt_of_codes(study, model, name):
                verb = "takes" if declared else "probably takes" if doubt == 2 else "may take"
                yield Problem(
                    f"'{name}' is coded 1 and 2, where the model {verb} 0 and 1.",
                    "Risks would be shifted for every patient.",
                    f'Say which is which, as in --recode "{name}:1=0,2=1" or "{name}:1=1,2=0".',
                    name,
                    mild=doubt == 1,
                    remedies=(
                        Remedy("1 is 0, and 2 is 1", ColumnRule(levels={"1": "0", "2": "1"})),
                        Remedy("1 is 1, and 2 is 0", ColumnRule(levels={"2": "0"})),
                    ),
                )


def _doubt_of_codes(study: Inspection, model: Applied, name: str) -> int:
    """0 if the model tells no 0 from a 1. 1 warns: the code hardly matters, or the outcome favours it as it is, which
    poor calibration can also do. 2 stops."""
    trial = _trial(study, model)
    if (inputs := some_inputs(study, model)) is not None and (respond := model.score or model.predict):
        if np.allclose(*(respond(with_values(inputs, name, code)) for code in (0.0, 1.0)), equal_nan=True):
            return 0
        effect = max(effect_between(model, inputs, name, np.array(ends)) for ends in ((0, 1), (1, 2)))
        standard_error = min(1 / np.sqrt(trial.sample.case.sum()), 3 * NEGLIGIBLE) if trial else 0
        if model.score and effect < max(NEGLIGIBLE, standard_error):
            return 1
    if trial is None:
        return 2
    recoded = (trial.changed(name, conversion) for conversion in (Conversion(1, -1), Conversion(-1, 2)))
    return 2 if any(changed and changed[1].deviance < trial.fit.deviance + CHANCE for changed in recoded) else 1


CHECKS = (
    Check("unit_mismatch", "stop", "No input seems to be in another unit than the model's", _unit_mismatch),
    Check("mixed_units", "stop", "No column mixes two units", _mixed_units),
    Check("code_mismatch", "stop", "No 0/1 input is coded 1/2", _code_mismatch),
)
