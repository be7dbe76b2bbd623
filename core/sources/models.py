"""Opens a study's models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...data.errors import InputError, nearest
from ...models.column import ColumnModel
from ...models.formula.transcription import read_baseline
from ...models.library import library_files
from ...models.loading import load_model, write_model
from ...models.model import Model
from ...models.updating import with_baseline
from ..examples import example_model
from ..store.database import scratch
from ..store.models import find_model, stored_model_file
from ..study.models import ModelChoice
from .references import EXAMPLE, STORED


def open_model(source: str, **options: Any) -> Model:
    """A file, a library name, a registered name or 'name:version', or a reference to the store or an example."""
    if source.startswith(STORED):
        return load_model(stored_model_file(source.removeprefix(STORED)))
    if source.startswith(EXAMPLE):
        return example_model(source.removeprefix(EXAMPLE))
    if Path(source).is_file():
        return load_model(Path(source), **options)
    if source in (library := library_files()):
        return load_model(library[source])
    if find_model(source):
        return load_model(stored_model_file(source))
    raise InputError(f"'{source}' is not a model file, a library model or a registered one. {nearest(source, library)}")


def open_choice(choice: ModelChoice) -> Model:
    if choice.kind == "model":
        return open_model(choice.source)
    lower = choice.direction == "lower"
    return ColumnModel(choice.source, is_risk=choice.kind == "risk", scale=choice.scale, lower_is_worse=lower)


def with_time_unit(model: Model, unit: str | None) -> Model:
    """The model on a known time scale. A unit that its file states is never overridden."""
    if not model.lacks_time_unit:
        return model
    if unit is None:
        raise InputError(
            f"The model '{model.name}' does not record the unit of its times, which run to "
            f"{model.times[-1].amount:,.6g}. Give it with --model-time-unit hours, days, months or years."
        )
    return model.described(time_unit=unit)


def completed(model: Model, time_unit: str | None, baseline: Sequence[str], **description: str | None) -> Model:
    """The model with whatever its file lacked and a person supplied. A baseline entry is like '5y=0.804'."""
    model = with_time_unit(model, time_unit) if time_unit else model
    if curve := read_baseline(baseline):
        model = with_baseline(model, curve["baseline_survival"], curve["time_unit"])
    given = {key: text for key, text in description.items() if text}
    return model.described(**given) if given else model


def model_bytes(model: Model) -> bytes:
    """The content of the model's file."""
    with scratch() as place:
        return write_model(model, place).read_bytes()
