"""Is an input that is only ever 1 or 2 a 0/1 indicator in another coding?"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ...validation.arrays import Floats
from ..mapping.rules import ColumnRule
from ..mapping.units import Conversion
from ..roles import words_of
from .check import Applied, Check, Inspection, NotApplicable, Problem, Remedy
from .evidence import CHANCE, SUGGESTIVE
from .probing import effect_between, numeric_inputs, recorded, some_inputs, trial_of, with_values

Verdict = Literal["takes", "probably takes", "may take"]
"""What the model does about 0 and 1. The last only warns."""

NEGLIGIBLE = 0.05
"""A shift of log-odds."""
# Arms, stages and sides are often 1 and 2 in the model too. Sex is as often as not, and a yes or no seldom is.
_EITHER_WAY = {"sex", "gender"}
_INDICATORS = {"male", "female", "man", "woman", "is", "has", "history", "prior", "previous"}
_INDICATORS |= {"smoker", "smoking", "diabetes", "diabetic", "hypertension", "treated", "black", "white", "cancer"}
_REMEDIES = (
    Remedy("1 is 0, and 2 is 1", ColumnRule(levels={"1": "0", "2": "1"})),
    Remedy("1 is 1, and 2 is 0", ColumnRule(levels={"2": "0"})),
)


def _code_mismatch(study: Inspection) -> Iterator[Problem]:
    inputs = [(model, name) for model in study.models if model.name for name in numeric_inputs(study, model)]
    if not inputs:
        raise NotApplicable
    for model, name in inputs:
        if _only_one_and_two(recorded(study, name)) and (verdict := _verdict(study, model, name)):
            yield Problem(
                f"'{name}' is coded 1 and 2, where the model {verdict} 0 and 1.",
                "Risks would be shifted for every patient.",
                f'Say which is which, as in --recode "{name}:1=0,2=1" or "{name}:1=1,2=0". If the model was '
                "fitted on 1 and 2, give that input 'range: [1, 2]' in its file.",
                name,
                mild=verdict == "may take",
                remedies=_REMEDIES,
            )


def _only_one_and_two(values: Floats) -> bool:
    return len(values) > 0 and (values.min(), values.max()) == (1, 2) and bool(np.isin(values, (1, 2)).all())


def _verdict(study: Inspection, model: Applied, name: str) -> Verdict | None:
    variable = model.inputs[name]
    summary, centre = variable.summary, variable.typical if isinstance(variable.typical, float) else 1.0
    highest = max(summary.quantiles.values(), default=summary.mean or 2) if summary else 2
    if variable.limits[1] < 2 or highest <= 1 or 0 < centre < 1:
        return "takes"
    if variable.range or summary or centre > 1:
        return None
    if (inputs := some_inputs(study, model)) is not None and (respond := model.score or model.predict):
        if np.allclose(*(respond(with_values(inputs, name, code)) for code in (0.0, 1.0)), equal_nan=True):
            return None
        effects = (effect_between(model, inputs, name, np.array(ends)) for ends in ((0, 1), (1, 2)))
        if model.score and max(effects) < NEGLIGIBLE:
            return "may take"
    return "probably takes" if _recoding_is_likelier(study, model, name) else "may take"


def _recoding_is_likelier(study: Inspection, model: Applied, name: str) -> bool:
    """The name says how much better a recoding must fit the outcome. Without an outcome, the name alone decides."""
    words = set(words_of(name))
    needed = -CHANCE if words & _INDICATORS else CHANCE if words & _EITHER_WAY else SUGGESTIVE
    if (trial := trial_of(study, model)) is None:
        return needed < SUGGESTIVE
    recoded = filter(None, (trial.changed(name, conversion) for conversion in (Conversion(1, -1), Conversion(-1, 2))))
    # To a model that asks 'smoker == 1', 2 is as good as 0.
    return any(
        trial.fit.deviance - fit.deviance > needed for risks, fit in recoded if not np.allclose(risks, trial.risks)
    )


CHECKS = (Check("code_mismatch", "stop", "No 0/1 input is coded 1/2", _code_mismatch),)
