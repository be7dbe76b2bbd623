"""Opens a model file."""

from pathlib import Path

from ..data.specifications import read_mapping, specify
from .formula.model import Formula, FormulaModel
from .model import Model


def load_model(path: Path, name: str | None = None) -> Model:
    """`name` is what to call the file in messages."""
    name = name or path.name
    return FormulaModel(specify(Formula, read_mapping(path, name), f"The model file '{name}'"))
