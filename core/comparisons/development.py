"""The cohort that the model was built on, read and checked by the study's own rules."""

from pathlib import PurePath
from weakref import WeakKeyDictionary

from ...data.errors import InputError, quoted
from ..preparation import prepare
from ..run import Run
from ..sources.cohorts import open_cohort

_SUMMARIES = (".yaml", ".yml")
_NOT_NEEDED = {"subgroups": (), "intersections": (), "site": None, "comparator": (), "categorical": ()}
_opened: WeakKeyDictionary[Run, Run | str] = WeakKeyDictionary()


def development_run(run: Run) -> Run | str | None:
    """The model under review on its development cohort, or a sentence on the columns that the cohort lacks (it may
    have been given only for its characteristics). None if the study names no such patients."""
    source = run.study.development_cohort
    if source is None or PurePath(source).suffix.lower() in _SUMMARIES:
        return None
    if run not in _opened:
        try:
            _opened[run] = _open(run, source)
        except InputError as error:
            raise InputError(f"In the development cohort (--development-cohort): {error}") from None
    return _opened[run]


def _open(run: Run, source: str) -> Run | str:
    study, model, cohort = run.study, run.candidates[0].model, open_cohort(source)
    if cohort.digest == run.preparation.cohort.digest:
        raise InputError("it is the cohort being validated. Give the patients that the model was built on.")
    if lacking := [name for name in (study.event, study.time, *model.inputs) if name and name not in cohort.kinds]:
        return f"It has no column {quoted(lacking)}."
    changes = {"cohort": source, "models": study.models[:1], "id": study.id if study.id in cohort.kinds else None}
    return Run(prepare(study.model_copy(update=changes | _NOT_NEEDED), cohort, [model]))
