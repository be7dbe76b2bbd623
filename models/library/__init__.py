"""Published models, one formula file each."""

from functools import cache
from pathlib import Path

from ...data.specifications import read_mapping


def library_files() -> dict[str, Path]:
    """Each library model's file, by name."""
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


@cache
def library_titles() -> dict[str, str]:
    return {name: read_mapping(path)["title"] for name, path in library_files().items()}
