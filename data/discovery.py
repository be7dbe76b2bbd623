"""Finds the entries of an open-ended catalogue, so that adding a check, section or command is one new file."""

import importlib
import pkgutil
from typing import Any


def discover(package: str, attribute: str, *, nested: bool = False) -> list[Any]:
    """The named attribute of every module in the package (and if `nested`, in its folders) that defines it."""
    folder = importlib.import_module(package).__path__
    listed = (pkgutil.walk_packages if nested else pkgutil.iter_modules)(folder, f"{package}.")
    modules = (importlib.import_module(found.name) for found in listed)
    return [vars(module)[attribute] for module in modules if attribute in vars(module)]
