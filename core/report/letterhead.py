"""The hospital's name and logo, which the store remembers for every report."""

import base64
import io
from typing import BinaryIO

from ...data.errors import InputError
from ..store.settings import read_setting, write_setting
from .document import Letterhead

LARGEST_LOGO_PIXELS = 25_000_000
LONGEST_NAME = 120
_KEY = "letterhead"


def read_letterhead() -> Letterhead:
    return Letterhead(**read_setting(_KEY, {}))


def set_letterhead(name: str, logo: str) -> None:
    """`logo` is from `read_logo`, or empty for none."""
    if len(name) > LONGEST_NAME:
        raise InputError(f"The name is longer than {LONGEST_NAME} characters. Shorten it.")
    write_setting(_KEY, Letterhead(name=name.strip(), logo=logo).model_dump(), "administrator")


def read_logo(file: BinaryIO) -> str:
    """A PNG or JPEG, redrawn at a size fit for a letterhead, so that nothing but its pixels reaches a report."""
    from PIL import Image

    try:
        with Image.open(file, formats=["PNG", "JPEG"]) as image:
            if image.width * image.height > LARGEST_LOGO_PIXELS:
                raise Image.DecompressionBombError
            redrawn = image.convert("RGBA")
    except (OSError, Image.DecompressionBombError):
        raise InputError("The logo is not a PNG or JPEG of up to 25 megapixels. Save it again as one.") from None
    redrawn.thumbnail((900, 200))
    redrawn.info.clear()
    output = io.BytesIO()
    redrawn.save(output, "PNG")
    return base64.b64encode(output.getvalue()).decode()
