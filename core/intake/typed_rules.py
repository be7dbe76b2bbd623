"""New columns, eligibility and checks, as the lines that a person types into a form."""

from collections.abc import Mapping
from typing import Any

from ...data.cohort import Cohort
from ...data.mapping.rules import ColumnRule, Shaping
from ...data.specifications import specify
from ...data.variables import Variable
from ..study.data import DataSettings
from ..study.typed_shaping import parse_bands, parse_derived, parse_mapping
from .formulas import judge
from .preparation import eligible_cohort

_REFUSAL = "These settings do not fit"


def amended_mapping(settings: Shaping, *changes: Mapping[str, ColumnRule]) -> dict[str, Any]:
    """The mapping with the changes made in turn, as a study file holds it."""
    rules = dict(settings.mapping)
    for name, rule in (item for change in changes for item in change.items()):
        rules[name] = rules.get(name, ColumnRule()).amended(rule)
    return _as_saved(rules)


def with_missing_codes(settings: Shaping, column: str, codes: list[str]) -> dict[str, Any]:
    """The mapping in which these codes, and no others, mean that the column's value is not known."""
    rule = settings.mapping.get(column, ColumnRule()).model_copy(update={"missing_codes": tuple(codes)})
    return _as_saved(settings.mapping | {column: rule})


def without_conversion(settings: Shaping, column: str) -> dict[str, Any]:
    rule = settings.mapping.get(column, ColumnRule()).model_copy(update={"factor": 1, "offset": 0})
    return _as_saved(settings.mapping | {column: rule})


def _as_saved(rules: Mapping[str, ColumnRule]) -> dict[str, Any]:
    dumped = {name: rule.model_dump(mode="json", exclude_defaults=True) for name, rule in rules.items()}
    return {name: rule for name, rule in dumped.items() if rule}


def rules_as_lines(settings: DataSettings) -> dict[str, list[str]]:
    """Conversions and ranges start empty, since they join the mapping once they are applied."""
    return {
        "eligibility": list(map(str, settings.eligibility)),
        "derived": [f"{name} = {text}" for name, text in settings.derived.items()],
        "bands": [f"{n} = {b.source}: {', '.join(f'{cut:.15g}' for cut in b.cuts)}" for n, b in settings.bands.items()],
        "data_rules": list(map(str, settings.data_rules)),
        "conversions": [],
        "valid_ranges": [],
    }


def apply_lines(
    typed: Mapping[str, list[str]],
    answers: Mapping[str, ColumnRule],
    supplied: Cohort,
    settings: DataSettings,
    inputs: Mapping[str, Variable],
) -> tuple[dict[str, Any], list[str]]:
    """The settings that change, and their effect in words. `answers` match columns to inputs.

    Refused unless all of it can be applied.
    """
    mapping = parse_mapping(conversions=typed["conversions"], valid_ranges=typed["valid_ranges"])
    before, known = settings.model_dump(mode="json"), {str(rule): rule for rule in settings.data_rules}
    added = specify(DataSettings, before | {"mapping": mapping}, _REFUSAL).mapping
    changes = {
        "mapping": amended_mapping(settings, answers, added),
        "derived": parse_derived(typed["derived"]),
        "bands": parse_bands(typed["bands"]),
        "eligibility": typed["eligibility"],
        "data_rules": [known.get(line, line) for line in typed["data_rules"]],
    }
    changed = specify(DataSettings, before | changes, _REFUSAL)
    cohort, exclusions = eligible_cohort(changed, supplied, inputs)
    for rule in changed.data_rules:
        judge(rule.rule, cohort)
    effect = [*(f"{step.reason}: {step.rows:,} left out." for step in exclusions), f"{cohort.rows:,} rows remain."]
    saved = changed.model_dump(mode="json", exclude_defaults=True)
    return {key: saved.get(key, type(given)()) for key, given in changes.items()}, effect
