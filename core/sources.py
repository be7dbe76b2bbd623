"""Opens the cohort and the models that a study refers to."""

from pathlib import Path

from ..data.cohort import Cohort
from ..data.errors import InputError, nearest
from ..data.examples import example_cohort
from ..data.reading import read_cohort
from ..models.column import ColumnModel
from ..models.library import library_files
from ..models.loading import load_model
from ..models.model import Model
from .examples import example_model
from .store.cohorts import open_stored_cohort
from .store.models import stored_model_file
from .study.models import ModelChoice
from .study.study import Study

STORED, EXAMPLE = "store:", "example:"


def open_cohort(source: str) -> Cohort:
    if source.startswith(STORED):
        return open_stored_cohort(source.removeprefix(STORED))
    if source.startswith(EXAMPLE):
        return example_cohort(source.removeprefix(EXAMPLE))
    return read_cohort(Path(source))


def open_model(source: str) -> Model:
    """A file, a library name, or a reference to the store or an example."""
    if source.startswith(STORED):
        return load_model(stored_model_file(source.removeprefix(STORED)))
    if source.startswith(EXAMPLE):
        return example_model(source.removeprefix(EXAMPLE))
    library = library_files()
    if not Path(source).is_file() and source not in library:
        raise InputError(f"'{source}' is neither a model file nor a library model. {nearest(source, library)}")
    return load_model(Path(source) if Path(source).is_file() else library[source])


def open_choice(choice: ModelChoice) -> Model:
    return (
        open_model(choice.source)
        if choice.kind == "model"
        else ColumnModel(choice.source, is_risk=choice.kind == "risk")
    )


def with_absolute_paths(study: Study) -> Study:
    """The study with its files named in full, so that a saved copy reruns from any folder."""

    def full(source: str) -> str:
        return str(Path(source).resolve()) if Path(source).is_file() else source

    models = tuple(m.model_copy(update={"source": full(m.source)}) if m.kind == "model" else m for m in study.models)
    return study.model_copy(update={"cohort": full(study.cohort), "models": models})
