"""Runs the fixed Typst templates in this folder. Content reaches them as JSON, so it is never read as markup."""

import json
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from shutil import copy
from typing import Any

import typst

PRINT_RESOLUTION = 300
# A template can read no file outside it.
_ROOT = Path(__file__).parent


@cache
def _fonts() -> tuple[typst.Fonts, tempfile.TemporaryDirectory]:
    """The system's fonts and matplotlib's DejaVu Sans, without its last-resort font, which draws placeholders."""
    spec, folder = find_spec("matplotlib"), tempfile.TemporaryDirectory()
    assert spec is not None and spec.origin is not None
    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        copy(Path(spec.origin).with_name("mpl-data") / "fonts" / "ttf" / name, folder.name)
    return typst.Fonts(font_paths=[folder.name]), folder


def _settings(content: object) -> dict[str, Any]:
    return {"root": str(_ROOT), "font_paths": _fonts()[0], "sys_inputs": {"content": json.dumps(content)}}


def typeset(template: str, content: object, **options: Any) -> Any:
    return typst.compile(str(_ROOT / template), **_settings(content), **options)


def measured(content: object) -> dict[str, Any]:
    """The sizes that measure.typ finds."""
    return json.loads(typst.query(str(_ROOT / "measure.typ"), "<sizes>", "value", one=True, **_settings(content)))


def rasterised(svg: str) -> bytes:
    """As PNG. The typesetter, unlike matplotlib, finds fonts for Chinese and Japanese labels."""
    return typeset("figure.typ", svg, format="png", ppi=PRINT_RESOLUTION)
