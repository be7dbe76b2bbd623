"""The cohort that the model was built on, read and checked by the study's own rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from ...data.cohort import Cohort
from ...data.errors import InputError, quoted
from ..preparation import Preparation, prepare
from ..run import Run
from ..sources.cohorts import open_cohort

_NOT_NEEDED = dict.fromkeys(
    ("subgroups", "intersections", "comparator", "categorical", "compare_by", "impute_with"), ()
)
_prepared: WeakKeyDictionary[Run, Preparation] = WeakKeyDictionary()
_runs: WeakKeyDictionary[Run, Run] = WeakKeyDictionary()


def development_cohort(run: Run) -> Cohort | None:
    """All its rows, with columns mapped as the study maps its own. None if the study names no such cohort."""
    preparation = _preparation(run)
    return preparation.cohort if preparation else None


def development_run(run: Run) -> Run | str | None:
    """The model under review on its development cohort, or a sentence on the columns that the cohort lacks (it may
    have been given only for its characteristics). None if the study names no such cohort."""
    if (preparation := _preparation(run)) is None:
        return None
    if lacking := [finding.column for finding in preparation.findings if finding.code == "missing_column"]:
        return f"It has no column {quoted(lacking)}."
    if run not in _runs:
        with _named_in_errors():
            _runs[run] = Run(preparation)
    return _runs[run]


def _preparation(run: Run) -> Preparation | None:
    study, source = run.study, run.study.development_cohort
    if source is not None and run not in _prepared:
        with _named_in_errors():
            cohort = open_cohort(source)
            if cohort.digest == run.preparation.cohort.digest:
                raise InputError("it is the cohort being validated. Give the patients that the model was built on.")
            own = {"cohort": source, "models": study.models[:1], "site": None, **_NOT_NEEDED}
            if study.id not in cohort.kinds:
                own["id"] = None
            _prepared[run] = prepare(study.model_copy(update=own), cohort, [run.candidates[0].model])
    return _prepared.get(run)


@contextmanager
def _named_in_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the development cohort (--development-cohort): {error}") from None
