"""Finds the entries of an open-ended catalogue, so that adding a check, section or command is one new file."""

import importlib
import pkgutil
from typing import Any


def discover(package: str, attribute: str) -> list[Any]:
    """The named attribute of every module directly in the package that defines it, in file-name order."""
    folder = importlib.import_module(package).__path__
    modules = (importlib.import_module(f"{package}.{found.name}") for found in pkgutil.iter_modules(folder))
    return [vars(module)[attribute] for module in modules if attribute in vars(module)]
