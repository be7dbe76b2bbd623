"""How a chosen column fits one of a model's inputs, and the rule that a person's answers make of it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ...data.cohort import Cohort
from ...data.columns import levels_of, numbers_of
from ...data.errors import quoted
from ...data.mapping import proposals
from ...data.mapping.rules import ColumnRule
from ...data.mapping.units import Conversion
from ...data.variables import Variable
from .first_look import likely_event_code

NOT_KNOWN = "(not known)"
_LEVELS_QUOTED, _MOST_WORDS = 6, 6


@dataclass(frozen=True)
class Fit:
    """`holds` describes the column in words. `spellings` are its levels that the model does not know, each with the
    level proposed for it, if any. `offered` are the levels, or the likely numbers, that a spelling can be given."""

    name: str
    source: str
    holds: str
    conversion: Conversion | None
    spellings: dict[str, str | None]
    offered: tuple[str, ...]

    @property
    def too_many_levels(self) -> bool:
        return len(self.spellings) > proposals.MOST_LEVELS

    def rule(self, meanings: Mapping[str, str | None], *, convert: bool) -> ColumnRule | None:
        """None until each spelling has been given a level, or `NOT_KNOWN`."""
        if not all(map(meanings.get, self.spellings)):
            return None
        conversion = self.conversion if convert and self.conversion else Conversion(1)
        return ColumnRule(
            source=None if self.source == self.name else self.source,
            levels={text: level for text, level in meanings.items() if level and level != NOT_KNOWN},
            missing_codes=tuple(text for text, level in meanings.items() if level == NOT_KNOWN),
            factor=conversion.factor,
            offset=conversion.offset,
        )


def likely_columns(cohort: Cohort, inputs: Mapping[str, Variable], taken: Collection[str]) -> dict[str, str | None]:
    """For each input that does not fit as it is, the column to propose. One that suits two inputs is given neither."""
    likely = {
        name: name if name in cohort.kinds else proposals.propose_column(name, inputs[name], cohort, {*inputs, *taken})
        for name in proposals.open_questions(cohort, inputs)
    }
    uses = Counter(likely.values())
    return {name: column if uses[column] == 1 else None for name, column in likely.items()}


def fit_of(name: str, variable: Variable, cohort: Cohort, source: str) -> Fit:
    column, holds = cohort.column(source), _holds(cohort, source, as_levels=bool(variable.levels))
    if not variable.levels:
        header = cohort.labels.get(source, source)
        conversion = proposals.propose_conversion(name, variable, column, header)
        numbers = tuple(sorted({"0", "1", *cohort.codes.get(source, {}).values()}))
        return Fit(name, source, holds, conversion, dict.fromkeys(_words_to_number(cohort, source)), numbers)
    unknown = proposals.unknown_levels(column, variable)
    proposed = proposals.propose_levels(unknown[: proposals.MOST_LEVELS], variable.levels)
    return Fit(name, source, holds, None, {text: proposed.get(text) for text in unknown}, variable.levels)


def _words_to_number(cohort: Cohort, source: str) -> list[str]:
    """The few words of a column that is to serve as a number. The codes behind a labelled column's words need not be
    the model's, so only yes and no go without asking."""
    words = levels_of(cohort.column(source))[1] if cohort.kinds[source] == "category" else []
    return words if len(words) <= _MOST_WORDS and not likely_event_code(words) else []


def expected(variable: Variable) -> str:
    """What the model takes for this input, such as 'a number in mg/dL'."""
    if variable.levels:
        return quoted(variable.levels, _LEVELS_QUOTED)
    if variable.type == "probability":
        return "a risk from 0 to 1"
    return f"a number in {variable.unit}" if variable.unit else "a number"


def _holds(cohort: Cohort, source: str, *, as_levels: bool) -> str:
    column = cohort.column(source)
    if not column.count():
        return "no values"
    if as_levels or cohort.kinds[source] != "number":
        return quoted(levels_of(column)[1], _LEVELS_QUOTED)
    lowest, middle, highest = np.nanquantile(numbers_of(column), [0, 0.5, 1])
    return f"{lowest:,.6g} to {highest:,.6g}, typically {middle:,.6g}"
