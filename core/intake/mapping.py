"""Gives a cohort the columns that a study and its models ask for. Every row stays."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from ...data.cohort import Cohort
from ...data.columns import SEXES, YES_NO, kind_of, level_key, match_names, name_key, numbers_of, relabelled
from ...data.errors import InputError, nearest, quoted
from ...data.mapping.applying import apply_rule, as_numbers_if_possible, banded, converted
from ...data.mapping.blank_levels import with_blank_levels
from ...data.mapping.indicators import with_indicators
from ...data.mapping.rules import ColumnRule, Shaping
from ...data.notes import Note
from ...data.reading.spellings import means_not_known
from ...data.roles import words_of
from ...data.variables import Variable
from .formulas import columns_in, compute

_MOST_LEVELS, _MOST_LISTED = 200, 6
_ANSWERS = dict.fromkeys(YES_NO, "1") | dict.fromkeys(YES_NO.values(), "0")


def mapped_cohort(
    cohort: Cohort,
    shaping: Shaping,
    inputs: Mapping[str, Variable],
    names: Iterable[str] = (),
    *,
    skip_absent: bool = False,
    keep_gaps: bool = False,
) -> Cohort:
    """Columns are respelled as `inputs` and `names` spell them; then come rules, derived columns and bands.

    `skip_absent` passes over whatever needs a column that this cohort lacks. `keep_gaps` is for repeated
    measurements, where a gap means that nothing was measured then, and is never a model's level.
    """
    wanted = dict.fromkeys([*inputs, *names])
    spelled = match_names([*shaping.mapping, *shaping.derived, *shaping.bands], wanted)
    rules = {spelled.get(name, name): rule for name, rule in shaping.mapping.items()}
    made = dict.fromkeys(spelled.get(name, name) for name in (*shaping.derived, *shaping.bands))
    late = {name: rules.pop(name) for name in list(rules) if match_names([rules[name].source or name], made)}
    sources = match_names(wanted, cohort.kinds)
    # A column that a formula names keeps its own name too, if it also serves under another.
    kept = match_names(source_columns(shaping), cohort.kinds).values()
    sources |= {column: column for column in kept if column not in sources.values()}
    cohort = _with_rules(cohort, rules, sources, skip_absent)
    for name, text in shaping.derived.items():
        if not skip_absent or len(match_names(needs := set(columns_in(text)), cohort.kinds)) == len(needs):
            name = spelled.get(name, name)
            cohort = cohort.with_columns(
                {name: pd.Series(compute(text, cohort))}, [Note("mapping", f"derived as {text}", name)]
            )
            if name in late and not late[name].source:
                cohort = _with_rules(cohort, {name: late.pop(name)}, {}, skip_absent)
    for name, bands in shaping.bands.items():
        if source := _source(cohort, bands.source, name, skip_absent):
            name = spelled.get(name, name)
            note = Note("mapping", f"made of bands of '{source}'", name)
            cohort = cohort.with_columns({name: banded(name, cohort.column(source), bands)}, [note])
    if late:
        cohort = _with_rules(cohort, late, {name: name for name in made if name in cohort.kinds}, skip_absent)
    cohort = with_indicators(cohort, inputs)
    cohort = _as_models_expect(cohort, inputs, {name for name, rule in rules.items() if rule.factor != 1})
    return cohort if keep_gaps else with_blank_levels(cohort, inputs)


def source_columns(shaping: Shaping) -> list[str]:
    """The columns that derived columns and bands are made from."""
    in_formulas = [name for text in shaping.derived.values() for name in columns_in(text)]
    return [*in_formulas, *(bands.source for bands in shaping.bands.values())]


def source_headers(shaping: Shaping) -> dict[str, str]:
    """The file's name for each column that was taken from another, since that may state its unit."""
    return {name: rule.source for name, rule in shaping.mapping.items() if rule.source}


def _source(cohort: Cohort, source: str, name: str, skip_absent: bool) -> str | None:
    found = match_names([source], cohort.kinds).get(source)
    if found is None and not skip_absent:
        purpose = "which the study has a rule for" if source == name else f"from which the study makes '{name}'"
        raise InputError(f"'{cohort.name}' has no column '{source}', {purpose}. {nearest(source, cohort.kinds)}")
    return found


def _with_rules(cohort: Cohort, rules: dict[str, ColumnRule], sources: dict[str, str], skip_absent: bool) -> Cohort:
    found = {name: _source(cohort, rule.source or name, name, skip_absent) for name, rule in rules.items()}
    taken = {name: source for name, source in found.items() if source}
    keys = {name_key(name): name for name in taken}
    sources = {name: source for name, source in sources.items() if keys.get(name_key(name), name) == name}
    cohort, columns, notes = cohort.renamed(sources | taken), {}, []
    for name, source in taken.items():
        notes += [Note("mapping", f"taken from '{source}'", name)] if name_key(source) != name_key(name) else []
        if rules[name] != ColumnRule(source=rules[name].source):
            columns[name], changes = apply_rule(name, _in_terms_of(cohort, name, rules[name]), rules[name])
            notes += changes
    settled = {name for name, column in columns.items() if kind_of(column) == "number"}
    standing = tuple(note for note in cohort.notes if not (note.column in settled and note.kind == "not numbers"))
    return replace(cohort, notes=standing).with_columns(columns, notes)


def _in_terms_of(cohort: Cohort, name: str, rule: ColumnRule) -> pd.Series:
    """A rule may name the codes behind a labelled column."""
    codes, named = cohort.codes.get(name, {}), {*map(level_key, [*rule.levels, *rule.missing_codes])}
    by_code = {level: code for level, code in codes.items() if level_key(code) in named}
    return relabelled(cohort.column(name), by_code) if by_code else cohort.column(name)


def _as_models_expect(cohort: Cohort, inputs: Mapping[str, Variable], converted_already: set[str]) -> Cohort:
    """What can mean only one thing: 12% as a risk, yes as 1, and a label as the code that the file keeps behind it."""
    columns, notes = {}, []
    percentages = {note.column for note in cohort.notes if note.kind == "percent"} - converted_already
    for name, variable in inputs.items():
        if name in percentages and variable.type == "probability" and cohort.kinds[name] == "number":
            columns[name] = pd.Series(converted(numbers_of(cohort.column(name)), 0.01))
            notes.append(Note("mapping", "percentages were divided by 100", name))
        elif cohort.kinds.get(name) == "category" and (found := _readable(cohort, name, variable)):
            columns[name], text = found
            notes.append(Note("mapping", text, name))
    return cohort.with_columns(columns, notes) if columns else cohort


def _readable(cohort: Cohort, name: str, variable: Variable) -> tuple[pd.Series, str] | None:
    """A category that the model cannot read, recoded so that it can, and how."""
    column, codes = cohort.column(name), cohort.codes.get(name, {})
    if len(column.cat.categories) > _MOST_LEVELS or variable.read(column).count() == column.count():
        return None
    # A number must not take the 9 behind the label 'Unknown' for a value.
    unknown = {} if variable.levels else dict.fromkeys(filter(means_not_known, codes))
    ways = {} if variable.levels else {"yes and no read as 1 and 0": _ANSWERS}
    named = {} if variable.levels else _by_name(name, [*column.cat.categories.difference([*unknown])])
    ways |= {f"read by the input's name{_listed(named)}": named, f"labels read as their codes{_listed(codes)}": codes}
    for text, levels in ways.items():
        recoded = relabelled(column, {**levels, **unknown})
        if variable.read(recoded).count() == recoded.count():
            return as_numbers_if_possible(recoded), text + (f", and {quoted(unknown)} as missing" if unknown else "")
    return None


def _by_name(name: str, levels: list[str]) -> dict[str, str]:
    """An input called 'male' is 1 for the men, whichever code a file keeps behind that label."""
    words = " ".join(word for word in words_of(name) if word not in ("is", "sex", "gender"))
    sexes = {level: SEXES.get(level_key(level)) for level in levels}
    if len(words) > 1 and words in SEXES and set(sexes.values()) == {"female", "male"}:
        return {level: str(int(sex == SEXES[words])) for level, sex in sexes.items()}
    return {}


def _listed(numbers: Mapping[str, str]) -> str:
    pairs = ", ".join(f"{level} = {number}" for level, number in numbers.items())
    return f" ({pairs})" if len(numbers) <= _MOST_LISTED else ""
