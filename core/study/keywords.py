"""Keyword arguments, as the settings that a study file would hold."""

import os
from collections.abc import Mapping
from typing import Any, get_origin

import numpy as np
import pandas as pd

from ...data.errors import InputError
from .study import Study


def as_settings(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """A path is its text, an array a list, and one value stands for a list of one."""
    settings = {}
    for key, given in keywords.items():
        if isinstance(given, pd.DataFrame):
            raise InputError(f"'{key}' names a file. Save the DataFrame, as with to_parquet, and give its path.")
        value = _plain(given)
        several = key in Study.model_fields and get_origin(Study.model_fields[key].annotation) is tuple
        settings[key] = as_list(value) if several else value
    settings |= {key: str(settings[key]) for key in ["event_value"] if isinstance(settings.get(key), bool)}
    return settings


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple | pd.Index) else [value]


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic | pd.Index | pd.Series):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value
