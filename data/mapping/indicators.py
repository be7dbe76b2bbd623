"""Makes inputs like `sex_M` from a column `sex`, for a model that was fitted after `pandas.get_dummies`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..columns import level_key, levels_of
from ..notes import Note
from ..variables import Variable


def with_indicators(cohort: Cohort, inputs: Mapping[str, Variable]) -> Cohort:
    """Only where no level can be mistaken for the reference: every indicator's level occurs, and at most one level has
    no indicator, which sorts first as a dropped one does. Otherwise the inputs stay absent, and a check says so."""
    absent = [name for name, variable in inputs.items() if name not in cohort.kinds and variable.type == "number"]
    columns, notes = {}, []
    for source in cohort.kinds if absent else ():
        starts = (f"{source}_".casefold(), f"{source}=".casefold())
        wanted = {name: level_key(name[len(source) + 1 :]) for name in absent if name.casefold().startswith(starts)}
        if not wanted:
            continue
        codes, levels = levels_of(cohort.column(source))
        keys = list(map(level_key, levels))
        others = set(keys) - set(wanted.values())
        if set(wanted.values()) <= set(keys) and others <= {min(keys)} and len(keys) > 1:
            for name, key in wanted.items():
                columns[name] = pd.Series(np.array([*(own == key for own in keys), np.nan])[codes])
                notes.append(Note("mapping", f"made as 1 where '{source}' has that level, and 0 at its others", name))
    return cohort.with_columns(columns, notes) if columns else cohort
