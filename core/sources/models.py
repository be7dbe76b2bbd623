"""Opens a study's models."""

from pathlib import Path

from ...data.errors import InputError, nearest
from ...models.column import ColumnModel
from ...models.library import library_files
from ...models.loading import load_model
from ...models.model import Model
from ..examples import example_model
from ..store.models import stored_model_file
from ..study.models import ModelChoice
from .references import EXAMPLE, STORED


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
