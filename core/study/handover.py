"""What is left of the mapping when one model takes the place of another."""

from collections.abc import Mapping
from typing import Any

from ...data.mapping.rules import Shaping
from ...data.variables import Variable


def number_units(inputs: Mapping[str, Variable]) -> dict[str, str | None]:
    """The unit, if one is stated, of each input that is a number."""
    return {name: variable.unit for name, variable in inputs.items() if variable.type == "number"}


def handed_over(
    settings: Shaping, earlier_units: Mapping[str, str | None], inputs: Mapping[str, Variable]
) -> dict[str, Any]:
    """The mapping for a model with these inputs, without what was right only for the removed model's.

    Two models may both call an input 'sex' and give the 1 to different patients, so the numbers that words were given
    are asked for again. A conversion holds for as long as the unit is the same.
    """
    rules = dict(settings.mapping)
    for name in rules.keys() & earlier_units.keys() & inputs.keys():
        if rules[name].levels and rules[name].source:
            del rules[name]
        elif earlier_units[name] not in (None, inputs[name].unit):
            rules[name] = rules[name].model_copy(update={"factor": 1, "offset": 0})
    saved = {name: rule.model_dump(mode="json", exclude_defaults=True) for name, rule in rules.items()}
    return {name: rule for name, rule in saved.items() if rule}
