"""Published models, one formula file each."""

from pathlib import Path


def library_files() -> dict[str, Path]:
    """Each library model's file, by name."""
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
