"""The cohort that the model was built on, read and checked by the study's own rules."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.columns import name_key, numbers_of
from ...data.errors import InputError, quoted
from ..intake.preparation import Preparation, prepare
from ..run import Run, once_per_run
from ..sources.cohorts import open_cohort

_NOT_NEEDED = dict.fromkeys(
    ("subgroups", "intersections", "comparator", "categorical", "compare_by", "impute_with"), ()
)
_IF_PRESENT = ("id", "weight", "last_event_free")


def development_cohort(run: Run) -> Cohort | None:
    """All its rows, with columns mapped as the study maps its own. None if the study names no such cohort."""
    preparation = _preparation(run)
    return preparation.cohort if preparation else None


@once_per_run
def development_run(run: Run) -> Run | str | None:
    """The model under review on its development cohort, or a sentence on the columns that the cohort lacks (it may
    have been given only for its characteristics). None if the study names no such cohort."""
    if (preparation := _preparation(run)) is None:
        return None
    if lacking := [finding.column for finding in preparation.findings if finding.code == "missing_column"]:
        return f"It has no column {quoted(lacking)}."
    with _named_in_errors():
        return Run(preparation)


@once_per_run
def _preparation(run: Run) -> Preparation | None:
    study, source = run.study, run.study.development_cohort
    if source is None:
        return None
    with _named_in_errors():
        cohort = open_cohort(source)
        if cohort.digest == run.preparation.supplied.digest:
            raise InputError("it is the cohort being validated. Give the patients that the model was built on.")
        own = {"cohort": source, "models": study.models[:1], "site": None, **_NOT_NEEDED}
        own |= _own_shaping(run, cohort)
        own |= {"prevalence": None, "control_fraction": None}
        present = set(map(name_key, cohort.kinds))
        own |= {role: None for role in _IF_PRESENT if name_key(getattr(study, role) or "") not in present}
        own |= {"repeated_rows": None} if "id" in own else {}
        return prepare(study.model_copy(update=own), cohort, [run.candidates[0].model])


def _own_shaping(run: Run, cohort: Cohort) -> dict[str, object]:
    """The development file may be another export like the study's, or already in the model's names and units. So a
    rule applies only if its source is there, and a conversion only if it brings the values nearer to the study's."""
    study, names, rules = run.study, {name_key(name): name for name in cohort.kinds}, {}
    ours = {name_key(name): name for name in run.cohort.kinds}
    derived = {name: text for name, text in study.derived.items() if name_key(name) not in names}
    for name, rule in study.mapping.items():
        source = names.get(name_key(rule.source or name))
        if source and name_key(name) in ours and (rule.factor, rule.offset) != (1, 0):
            theirs, target = (
                _median(column) for column in (cohort.column(source), run.cohort.column(ours[name_key(name)]))
            )
            if abs(theirs - target) < abs(theirs * rule.factor + rule.offset - target):
                rule = rule.model_copy(update={"factor": 1.0, "offset": 0.0})
        if source or (rule.source or name) in derived:
            rules[name] = rule
    made = {*names, *map(name_key, [*rules, *derived])}
    bands = {name: b for name, b in study.bands.items() if name_key(b.source) in made}
    return {"mapping": rules, "derived": derived, "bands": bands}


def _median(column: pd.Series) -> float:
    values = numbers_of(column)
    return float(np.nanmedian(values)) if np.isfinite(values).any() else np.nan


def unconverted_columns(run: Run) -> list[str]:
    """The columns that the study converts to another unit, and that the development cohort already had in it."""
    rules = preparation.study.mapping if (preparation := _preparation(run)) else {}
    return [name for name, rule in rules.items() if rule != run.study.mapping[name]]


@contextmanager
def _named_in_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the development cohort (--development-cohort): {error}") from None
