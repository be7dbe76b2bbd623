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
from ..mapping.units import Conversion, conversions_for, quantity_of
from .check import Applied, Check, Inspection, NotApplicable, Problem, Remedy, Skipped
from .evidence import Fit, Sample

MOST_PROBED = 40
CLEAR, SUGGESTIVE, CHANCE = 25.0, 10.0, 4.0
"""Differences of deviance."""
FAR, NOTICEABLE, NEAR = 0.9, 0.5, 0.35
"""Shifts of log-odds: odds that are off by 2.5, 1.6 and 1.4 times."""
IMPOSSIBLE_EFFECT = 4.0
"""Log-odds between an input's quartiles: no laboratory value multiplies the odds by 55 there."""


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
        risks = self.model.predict(_with(self.inputs, name, self.inputs[name] * conversion.factor + conversion.offset))
        return None if np.isnan(risks).any() else (risks, self.sample.fit(risks))


def _with(inputs: pd.DataFrame, name: str, values: pd.Series | float) -> pd.DataFrame:
    changed = inputs.copy()
    changed[name] = values
    return changed


def _inputs(study: Inspection, model: Applied, rows: np.ndarray) -> pd.DataFrame:
    part = study.cohort.take(rows)
    return pd.DataFrame({name: variable.read(part.column(name)) for name, variable in model.inputs.items()})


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
    return _Trial(model, sample, _inputs(study, model, sample.rows), risks, sample.fit(risks))


def _recorded(study: Inspection, name: str) -> Floats:
    values = numbers_of(study.cohort.column(name))[:: study.cohort.rows // 100_000 + 1]
    return values[~np.isnan(values) & ~np.isin(values, list(study.profiles[name].codes))]


def _numeric_inputs(study: Inspection, model: Applied) -> list[str]:
    return [] if model.is_column else study.present(name for name, v in model.inputs.items() if v.type == "number")


def _mismatch(name: str, conversions: list[Conversion], evidence: str, *, mild: bool = False) -> Problem:
    """The first conversion is the likeliest."""
    conversion, others = conversions[0], "".join(f" Or it may need {other}." for other in conversions[1:])
    return Problem(
        f"'{name}' {'may be' if mild else 'seems to be'} in another unit than the model's: {evidence}.",
        "Every predicted risk would be wrong.",
        f'Check its unit. The likely conversion is {conversion}: --convert "{name}={conversion.typed()}".{others}',
        name,
        mild=mild,
        remedies=tuple(Remedy(f"Convert by {c}", ColumnRule(factor=c.factor, offset=c.offset)) for c in conversions),
    )


def _unit_mismatch(study: Inspection) -> Iterator[Problem]:
    models = [model for model in study.models if _numeric_inputs(study, model)]
    if not models:
        raise NotApplicable
    for model in models:
        found, open_to_doubt = [], {}
        for name in _numeric_inputs(study, model):
            variable, values = model.inputs[name], _recorded(study, name)
            if len(np.unique(values[:2000])) <= 2:
                continue
            if conversion := scale_mismatch(name, variable, values, study.cohort.labels.get(name, name)):
                evidence = f"its values centre on about {float(f'{np.median(values):.2g}'):g}, unlike the model's"
                found.append(_mismatch(name, [conversion], evidence))
            elif variable.summary is None:
                tried = conversions_for(quantity_of(name, variable.label), float(np.median(values)))
                low, high = variable.limits
                open_to_doubt[name] = [c for c in tried if low <= np.median(values) * c.factor + c.offset <= high]
        names = sorted(open_to_doubt, key=lambda name: quantity_of(name) is None)[:MOST_PROBED]
        doubts = {name: open_to_doubt[name] for name in names if open_to_doubt[name]}
        found = found or _against_outcome(study, model, doubts)
        if all(problem.mild for problem in found):
            found = list(_impossible_effects(study, model, doubts)) or found
        yield from found


def _impossible_effects(study: Inspection, model: Applied, doubts: dict[str, list[Conversion]]) -> Iterator[Problem]:
    """Needs no outcome, so it guards predictions too."""
    known = {name: found for name, tried in doubts.items() if (found := [c for c in tried if c.source])}
    if model.score is None or not known or len(study.present(model.inputs)) < len(model.inputs):
        return
    score, inputs = model.score, _inputs(study, model, np.arange(min(study.cohort.rows, 200)))

    def effect(name: str, conversion: Conversion) -> float:
        quartiles = np.quantile(_recorded(study, name), [0.25, 0.75]) * conversion.factor + conversion.offset
        gaps = np.abs(np.subtract(*(score(_with(inputs, name, float(value))) for value in quartiles)))
        return float(np.median(gaps[~np.isnan(gaps)])) if not np.isnan(gaps).all() else 0.0

    for name, tried in known.items():
        impossible = effect(name, Conversion(1)) > IMPOSSIBLE_EFFECT
        if impossible and (sane := [c for c in tried if effect(name, c) < IMPOSSIBLE_EFFECT / 2]):
            yield _mismatch(name, sane[:2], "as it stands, it would multiply the risk beyond belief")


def _against_outcome(study: Inspection, model: Applied, doubts: dict[str, list[Conversion]]) -> list[Problem]:
    if not doubts or (trial := _trial(study, model)) is None or abs(trial.fit.shift) < NEAR / 2:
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
        f"the mean predicted risk is {_rough(trial.fit.mean)} where about {_rough(trial.sample.observed)} is observed, "
        f"and would be {_rough(fit.mean)} after converting it"
    )
    if rivals := dict.fromkeys(other for same, _, other, *_ in suspects if same == strength and other != name):
        evidence += f" (converting {' or '.join(f'{other!r}' for other in list(rivals)[:3])} would also do)"
    return [_mismatch(name, [conversion for conversion, _ in close[:2]], evidence, mild=strength == -1)]


def _rough(risk: float) -> str:
    return f"{float(f'{100 * risk:.2g}'):g}%"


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
            variable, values = model.inputs[name], _recorded(study, name)
            if not (np.isin(values[:100], (1, 2)).all() and np.array_equal(np.unique(values), (1, 2))):
                continue
            highest = (
                max(variable.summary.quantiles.values(), default=variable.summary.mean or 2) if variable.summary else 2
            )
            declared = variable.limits[1] < 2 or highest <= 1
            if declared or (
                variable.range is None and variable.summary is None and _codes_in_doubt(study, model, name)
            ):
                yield Problem(
                    f"'{name}' is coded 1 and 2, where the model {'takes' if declared else 'probably takes'} 0 and 1.",
                    "Risks would be shifted for every patient.",
                    f'Say which is which, as in --recode "{name}:1=0,2=1" or "{name}:1=1,2=0".',
                    name,
                    remedies=(
                        Remedy("1 is 0, and 2 is 1", ColumnRule(levels={"1": "0", "2": "1"})),
                        Remedy("1 is 1, and 2 is 0", ColumnRule(levels={"2": "0"})),
                    ),
                )


def _codes_in_doubt(study: Inspection, model: Applied, name: str) -> bool:
    """Not if the model singles out the 2 itself, or if the outcome favours the codes as they are."""
    if model.score and len(study.present(model.inputs)) == len(model.inputs):
        inputs = _inputs(study, model, np.arange(min(study.cohort.rows, 200)))
        if np.allclose(*(model.score(_with(inputs, name, code)) for code in (0.0, 1.0)), equal_nan=True):
            return False
    if (trial := _trial(study, model)) is None:
        return True
    recoded = (trial.changed(name, conversion) for conversion in (Conversion(1, -1), Conversion(-1, 2)))
    return any(changed and changed[1].deviance < trial.fit.deviance + CHANCE for changed in recoded)


CHECKS = (
    Check("unit_mismatch", "stop", "No input seems to be in another unit than the model's", _unit_mismatch),
    Check("mixed_units", "stop", "No column mixes two units", _mixed_units),
    Check("code_mismatch", "stop", "No 0/1 input is coded 1/2", _code_mismatch),
)
