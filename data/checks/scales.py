"""Is each input in the unit that the model was made for?

Where the model's file does not say, the outcome is asked: an input is suspect when the risks are far from those
observed, and one plausible conversion of that input alone puts them right without harming the fit in any other way.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ..columns import numbers_of
from ..mapping.rules import ColumnRule
from ..mapping.scales import mixed_units, scale_mismatch
from ..mapping.units import POWERS_OF_TEN, Conversion, Quantity, conversions_for, quantity_of
from .check import Applied, Check, Inspection, NotApplicable, Problem, Remedy
from .evidence import CHANCE, CLEAR, SUGGESTIVE, Fit
from .probing import (
    Doubts,
    Suspicion,
    Trial,
    implausible_risks,
    impossible_effects,
    numeric_inputs,
    recorded,
    rivals_in_words,
    rough,
    trial_of,
)

MOST_PROBED = 40
FAR, NOTICEABLE, NEAR = 0.9, 0.5, 0.35
"""Shifts of log-odds: odds that are off by 2.5, 1.6 and 1.4 times."""
ABSURD = 2.5
"""A shift at which even a column that looks usual is doubted: the model may take age in decades."""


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
    models = [model for model in study.models if numeric_inputs(study, model)]
    if not models:
        raise NotApplicable
    for model in models:
        yield from map(_mismatch, _suspicions(study, model))


def _suspicions(study: Inspection, model: Applied) -> list[Suspicion]:
    found, medians = [], {}
    for name in numeric_inputs(study, model):
        variable, values = model.inputs[name], recorded(study, name)
        if len(np.unique(values[:: len(values) // 2000 + 1])) <= 2:
            continue
        if conversion := scale_mismatch(name, variable, values, _header(study, name)):
            evidence = f"its values centre on about {float(f'{np.median(values):.2g}'):g}, unlike the model's"
            found.append(Suspicion(name, [conversion], evidence))
        elif variable.summary is None:
            medians[name] = float(np.median(values))
    if found or not medians:
        return found
    doubts, remote = (_doubts(model, medians, any_power=wide) for wide in (False, True))
    if (trial := trial_of(study, model)) is None:
        return list(impossible_effects(study, model, doubts)) or implausible_risks(study, model, doubts, remote)
    found = _against_outcome(trial, doubts)
    if all(suspicion.mild for suspicion in found):
        found = list(impossible_effects(study, model, doubts)) or found
    return found or (_against_outcome(trial, remote) if abs(trial.fit.shift) > ABSURD else [])


def _header(study: Inspection, name: str) -> str:
    """The column's description or its name in the file, whichever states a unit."""
    texts = [study.cohort.labels.get(name, name), study.headers.get(name, name)]
    quantity = quantity_of(name, *texts)
    return next((text for text in texts if quantity and quantity.unit_in(text)), name)


def _doubts(model: Applied, medians: dict[str, float], *, any_power: bool) -> Doubts:
    doubts = {}
    for name in sorted(medians, key=lambda name: quantity_of(name) is None)[:MOST_PROBED]:
        variable, median = model.inputs[name], medians[name]
        tried = POWERS_OF_TEN if any_power else conversions_for(quantity_of(name, variable.label), median)
        doubts[name] = [c for c in tried if variable.limits[0] <= median * c.factor + c.offset <= variable.limits[1]]
    return doubts


def _against_outcome(trial: Trial, doubts: Doubts) -> list[Suspicion]:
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


def _strength(trial: Trial, conversion: Conversion, risks: Floats, after: Fit) -> int:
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


def _is_logarithmic(trial: Trial, risks: Floats) -> bool:
    """Whether everyone's log-odds, or everyone's log-hazard, moved by about the same amount."""
    both = np.clip([trial.risks, risks], 1e-12, 1 - 1e-12)
    moves = (np.subtract(*np.log(scale)) for scale in (both / (1 - both), -np.log1p(-both)))
    return any(np.std(move) < 0.2 * abs(np.mean(move)) for move in moves)


def _unit_unstated(study: Inspection) -> Iterator[Problem]:
    """Where the model says nothing of a unit, only an outcome that fits clearly worse in any other confirms it."""
    unstated = [(model, names) for model in study.models if model.name and (names := _unstated(study, model))]
    if not unstated:
        raise NotApplicable
    for model, quantities in unstated:
        trial = trial_of(study, model)
        for name, quantity in list(quantities.items())[:MOST_PROBED]:
            unit = quantity.likely_unit(float(np.median(recorded(study, name))))
            others = [other for other in quantity.units if other != unit]
            if trial is None or not all(_fits_worse(trial, name, quantity.conversion(unit, other)) for other in others):
                yield Problem(
                    f"'{name}' looks like {unit}, and nothing confirms that the model '{model.name}' takes that unit.",
                    f"If it takes {' or '.join(others)}, every prediction is wrong.",
                    "Look it up, and give that input its 'unit' in the model's file.",
                    name,
                )


def _unstated(study: Inspection, model: Applied) -> dict[str, Quantity]:
    """The inputs that are commonly recorded in several units, and of whose scale the model says nothing."""
    found = {}
    for name in numeric_inputs(study, model):
        variable = model.inputs[name]
        quantity = quantity_of(name, variable.label)
        silent = not (variable.unit or variable.range or variable.summary or variable.typical)
        several_units = quantity is not None and len(quantity.units) > 1 and "years" not in quantity.units
        if quantity and silent and several_units and len(np.unique(recorded(study, name))) > 2:
            found[name] = quantity
    return found


def _fits_worse(trial: Trial, name: str, conversion: Conversion) -> bool:
    changed = trial.changed(name, conversion)
    return changed is None or changed[1].deviance > trial.fit.deviance + SUGGESTIVE


def _mixed_units(study: Inspection) -> Iterator[Problem]:
    known = [(name, quantity) for name in study.measured if (quantity := quantity_of(name))]
    if not known:
        raise NotApplicable
    for name, quantity in known:
        if quantity.spread != "wide" and (found := mixed_units(quantity, numbers_of(study.cohort.column(name)))):
            message = f"'{name}' seems to mix {found[0]} and {found[1]}."
            fix = "Put it in one unit, in the file or as a derived column."
            yield Problem(message, "Some patients' risks would be far off.", fix, name, found[2])


CHECKS = (
    Check("unit_mismatch", "stop", "No input seems to be in another unit than the model's", _unit_mismatch),
    Check("unit_unstated", "warning", "The unit that the model takes is stated or confirmed", _unit_unstated),
    Check("mixed_units", "stop", "No column mixes two units", _mixed_units),
)
