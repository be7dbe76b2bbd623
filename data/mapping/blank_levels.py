"""Gives back a level like 'NA', which a model has of its own and which every reader takes for missing."""

from collections.abc import Mapping

from ..cohort import Cohort
from ..columns import level_key
from ..notes import Note
from ..reading.spellings import MISSING
from ..variables import Variable

_BLANK = set(map(level_key, MISSING))


def with_blank_levels(cohort: Cohort, inputs: Mapping[str, Variable]) -> Cohort:
    """Gaps take that level, as they did for a model fitted after `fillna("NA")` or `astype(str)`."""
    columns, notes = {}, []
    for name, variable in inputs.items():
        own = [level for level in variable.levels if level_key(level) in _BLANK]
        if len(own) != 1 or name not in cohort.kinds:
            continue
        column = cohort.column(name)
        values = variable.read(column)
        # A level that the model does not know stays as it is, for the checks to find.
        if (gaps := int(column.isna().sum())) and gaps == values.isna().sum():
            columns[name] = values.fillna(own[0])
            notes.append(Note("mapping", f"missing values were read as the model's level '{own[0]}'", name, gaps))
    return cohort.with_columns(columns, notes) if columns else cohort
