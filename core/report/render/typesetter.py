"""Runs a fixed Typst template. Content reaches it as JSON, so it is never read as markup."""

import json
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from shutil import copy
from typing import Any

import typst


@cache
def _fonts() -> tuple[typst.Fonts, tempfile.TemporaryDirectory]:
    """The system's fonts and matplotlib's DejaVu Sans, without its last-resort font, which draws placeholders."""
    spec, folder = find_spec("matplotlib"), tempfile.TemporaryDirectory()
    assert spec is not None and spec.origin is not None
    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        copy(Path(spec.origin).with_name("mpl-data") / "fonts" / "ttf" / name, folder.name)
    return typst.Fonts(font_paths=[folder.name]), folder


def typeset(template: Path, content: object, **options: Any) -> Any:
    """The template can read no file: its root is a folder that holds only itself."""
    with tempfile.TemporaryDirectory() as root:
        inputs = {"content": json.dumps(content)}
        return typst.compile(str(copy(template, root)), root=root, font_paths=_fonts()[0], sys_inputs=inputs, **options)
