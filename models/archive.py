"""The model archive: a zip of `model.json` and raw arrays. It holds data only, and names parts from a fixed list."""

import hashlib
import json
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..data.discovery import discover
from ..data.errors import InputError
from .parts.part import Part

SUFFIX = ".clmodel"
MANIFEST = "model.json"
VERSION = 1
LARGEST_UNPACKED = 1_000_000_000
LARGEST_MANIFEST = 20_000_000
_ARRAY_TYPES = ("<f8", "<f4", "<i8", "|b1")


@cache
def _kinds() -> dict[str, type[Part]]:
    return {kind.kind: kind for listed in discover(f"{__package__}.parts", "PARTS") for kind in listed}


def parts_within(value: Any) -> Iterator[Part]:
    """A part and all those that it is made of."""
    if isinstance(value, Part):
        yield value
        value = tuple(getattr(value, name) for name in type(value).model_fields)
    for item in value if isinstance(value, tuple) else ():
        yield from parts_within(item)


def _packed(content: dict[str, Any]) -> tuple[bytes, list[np.ndarray]]:
    arrays: list[np.ndarray] = []

    def pack(value: Any) -> Any:
        if isinstance(value, Part):
            return {"part": value.kind, "fields": {name: getattr(value, name) for name in type(value).model_fields}}
        if not isinstance(value, np.ndarray) or value.dtype.str not in _ARRAY_TYPES:
            raise TypeError(f"An archive cannot hold {type(value).__name__}.")
        arrays.append(np.ascontiguousarray(value))
        return {"array": len(arrays) - 1, "type": value.dtype.str, "shape": value.shape}

    return json.dumps({"archive": VERSION, **content}, default=pack, allow_nan=False).encode(), arrays


def archive_digest(content: dict[str, Any]) -> str:
    manifest, arrays = _packed(content)
    digest = hashlib.sha256(manifest)
    for array in arrays:
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def write_archive(content: dict[str, Any], path: Path) -> None:
    """The same content always gives the same bytes."""
    manifest, arrays = _packed(content)
    if len(manifest) > LARGEST_MANIFEST or sum(array.nbytes for array in arrays) > LARGEST_UNPACKED:
        raise InputError(f"The model takes over {LARGEST_UNPACKED // 10**6:,} MB. Use fewer or shallower trees.")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), manifest, zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            archive.writestr(zipfile.ZipInfo(f"arrays/{number}"), array.tobytes(), zipfile.ZIP_DEFLATED, 1)


def require_modest(archive: zipfile.ZipFile, name: str) -> None:
    """Refuse a zip by the sizes that it declares, beyond which `_member` never unpacks."""
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise InputError(f"'{name}' unpacks to over {LARGEST_UNPACKED // 10**6:,} MB. Save a smaller model.")


def read_archive(path: Path, name: str) -> dict[str, Any]:
    """The content as it was written. A damaged file may raise any error."""
    with zipfile.ZipFile(path) as archive:
        require_modest(archive, name)
        if archive.getinfo(MANIFEST).file_size > LARGEST_MANIFEST:
            raise ValueError("its description is too long")
        content = json.loads(_member(archive, MANIFEST))
        if content.pop("archive") > VERSION:
            raise InputError(f"'{name}' was written by a newer CohortLens. Upgrade to open it.")
        unread = set(archive.namelist())

        def unpack(value: Any) -> Any:
            match value:
                case {"array": int(number), "type": str(kind), "shape": list(shape)} if kind in _ARRAY_TYPES:
                    unread.remove(member := f"arrays/{number}")
                    return np.frombuffer(bytearray(_member(archive, member)), kind).reshape(shape)
                case {"part": str(kind), "fields": dict(fields)}:
                    if kind not in _kinds():
                        raise InputError(f"'{name}' holds a kind of part, '{kind[:40]}', that CohortLens lacks.")
                    return _kinds()[kind].model_validate({key: unpack(field) for key, field in fields.items()})
                case list():
                    return tuple(map(unpack, value))
            return value

        return {key: unpack(value) for key, value in content.items()}


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    about = archive.getinfo(name)
    if about.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is packed in an unknown way")
    with archive.open(about) as member:
        return member.read(about.file_size)
