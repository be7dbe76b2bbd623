"""Opens and saves model files."""

import zipfile
from pathlib import Path

from ..data.specifications import read_mapping
from .composed import ComposedModel
from .formula.model import formula_model
from .model import Model


def load_model(path: Path, name: str | None = None) -> Model:
    """`name` is what to call the file in messages."""
    name = name or path.name
    if zipfile.is_zipfile(path):
        return ComposedModel.read(path, name)
    return formula_model(read_mapping(path, name), f"The model file '{name}'")


def write_model(model: Model, folder: Path, stem: str = "model") -> Path:
    """Save any model in the folder, as a formula file or an archive, and give the file."""
    model.write(path := folder / f"{stem}{model.suffix}")
    return path
