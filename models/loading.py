"""Opens and saves model files. A file's format is told by its content, and none is ever executed."""

import re
import zipfile
from pathlib import Path
from typing import Any

from ..data.errors import InputError
from ..data.specifications import read_mapping
from .archive import MANIFEST, require_modest
from .composed import ComposedModel
from .examples import run_examples
from .formula.model import formula_model
from .importing.sandbox import convert_apart
from .model import Model

LARGEST_FILE = 1_000_000_000
_PICKLES = (".pkl", ".pickle", ".joblib", ".dill", ".sav")


def load_model(path: Path, name: str | None = None, **options: Any) -> Model:
    """`name` is what to call the file in messages. `input_names` and `event_class` complete another library's file."""
    name = name or path.name
    try:
        match kind := _format(path, name):
            case "formula":
                model = formula_model(read_mapping(path, name), f"The model file '{name}'")
            case "archive":
                model = ComposedModel.read(path, name)
            case _:
                model = convert_apart(kind, path, name, {"name": Path(name).stem[:100], **options})
        run_examples(model, f"The model file '{name}'")
    except (InputError, PermissionError):
        raise
    except Exception:
        # Damage can surface as any error of the zip, JSON or array readers.
        raise InputError(f"The model file '{name}' is damaged. Ask for a new copy, or save it again.") from None
    return model


def write_model(model: Model, folder: Path, stem: str = "model") -> Path:
    """Save any model in the folder, as a formula file or an archive, and give the file."""
    model.write(path := folder / f"{stem}{model.suffix}")
    return path


def in_format_of(model: Model, path: Path) -> tuple[Model, Path]:
    """The model as the path's ending asks for it, and the path with the model's own ending if it had none."""
    if path.suffix.lower() == ComposedModel.suffix:
        return ComposedModel.of(model), path
    if path.suffix.lower().replace(".yml", ".yaml") not in ("", model.suffix):
        raise InputError(f"The model '{model.name}' cannot be saved as '{path.name}'. End the name in {model.suffix}.")
    return model, path if path.suffix else path.with_suffix(model.suffix)


def _format(path: Path, name: str) -> str:
    if not path.is_file():
        raise InputError(f"The model file '{path}' does not exist. Check its name and folder.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"The model file '{name}' is over {LARGEST_FILE // 10**6:,} MB. Save a smaller model.")
    with path.open("rb") as file:
        start = file.read(200)
    if start.startswith(b"PK"):
        return _zip_format(path, name)
    if re.match(rb"\x80[\x02-\x05]", start) or Path(name.lower().removesuffix(".gz")).suffix in _PICKLES:
        raise _pickle_refused(name)
    if re.match(rb'\{(\s*"|L\x00{7}\x07|[iU]\x07)learner', start):
        return "xgboost"
    if re.match(rb"tree\r?\nversion=", start):
        return "lightgbm"
    if b"\0" in start and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise _unknown_format(name)
    return "formula"


def _zip_format(path: Path, name: str) -> str:
    with zipfile.ZipFile(path) as archive:
        require_modest(archive, name)
        members = archive.namelist()
    if MANIFEST not in members and "schema.json" not in members:
        raise _unknown_format(name)
    return "archive" if MANIFEST in members else "skops"


def _unknown_format(name: str) -> InputError:
    return InputError(
        f"'{name}' is not a model file that CohortLens reads. Give a formula in YAML or JSON, a CohortLens archive, a "
        "skops file, XGBoost JSON or UBJ, or LightGBM text."
    )


def _pickle_refused(name: str) -> InputError:
    return InputError(
        f"'{name}' is a pickle, and opening a pickle can run any code, so CohortLens never does. Whoever made it can "
        "convert it with these two lines of Python:\n"
        "import joblib, skops.io\n"
        f"skops.io.dump(joblib.load({name!r}), 'model.skops')\n"
        "If skops cannot save it, as when it holds a pandas Index, use cohortlens.export_model(fitted, 'model')."
    )
