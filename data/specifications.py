"""Reads the YAML and JSON files that people write (studies, formula models) into typed specifications."""

import json
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from .errors import InputError, closest

LARGEST_FILE = 2_000_000
MOST_NESTING = 30
_PLAIN_WORDS = {
    "missing": "is required",
    "extra_forbidden": "is not a known setting",
    "tuple_type": "must be a list, written like [a, b], or [a] for one",
    "dict_type": "must hold 'key: value' lines",
    "model_type": "must hold 'key: value' lines",
    "float_parsing": "must be a plain number, written like 0.25",
    "int_parsing": "must be a whole number, written like 1000",
}


class Specification(BaseModel):
    """Frozen, and strict about keys, so that a mistyped setting is never ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


Spec = TypeVar("Spec", bound=BaseModel)


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the specification to type: YAML would turn the levels `yes` and `01` into others."""

    yaml_implicit_resolvers = {
        start: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":null")]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError("aliases (*name) are not allowed")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        super().construct_mapping(node, deep)
        return _without_repeats(self.construct_pairs(node, deep))


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping: dict[Any, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key '{key}' appears twice")
        mapping[key] = value
    return mapping


def _depth(content: object) -> int:
    items = content.values() if isinstance(content, dict) else content if isinstance(content, list) else None
    return 0 if items is None else 1 + max(map(_depth, items), default=0)


def _fault(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return (
            f" on line {error.problem_mark.line + 1}: {error.problem}. Look there, and just above, for a tab, a "
            "no-break space, or text with a colon that needs quotes."
        )
    return f": {str(error).splitlines()[0]}. Correct it and save as UTF-8."


def read_mapping(path: Path, name: str | None = None) -> dict[str, Any]:
    """The file's keys and values. `name` is what to call the file in messages."""
    name = name or path.name
    if not path.is_file():
        raise InputError(f"The file '{path}' does not exist. Check its name and folder.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"'{name}' is over {LARGEST_FILE // 10**6} MB, too large for a study or formula file.")
    try:
        if path.suffix.lower() == ".json":
            content = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        else:
            content = yaml.load(path.read_bytes(), _TextLoader)
        too_deep = _depth(content) > MOST_NESTING
    except RecursionError:
        content, too_deep = None, True
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"'{name}' is not valid YAML or JSON{_fault(error)}") from None
    if too_deep:
        raise InputError(f"'{name}' nests lists or keys beyond the limit of {MOST_NESTING} levels. Check its brackets.")
    if not isinstance(content, dict):
        raise InputError(f"'{name}' holds no 'key: value' lines. Check that it is the right file.")
    return content


def specify(kind: type[Spec], content: dict[str, Any], source: str) -> Spec:
    """Type and check the content, naming every wrong key in one message."""
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        problems = dict.fromkeys(_in_words(found, kind) for found in error.errors())
        raise InputError(f"{source}: {'; '.join(list(problems)[:10])}.") from None


def _in_words(found: ErrorDetails, kind: type[BaseModel]) -> str:
    key = ".".join(part for part in found["loc"] if isinstance(part, str))
    if found["type"] == "extra_forbidden" and "." not in key and (meant := closest(key, kind.model_fields)):
        return f"'{key}' is not a known setting (did you mean '{meant}'?)"
    if text := _PLAIN_WORDS.get(found["type"]):
        return f"'{key}' {text}"
    detail = found["msg"].removeprefix("Value error, ").rstrip(".")
    return f"'{key}': {detail}" if key else detail


def to_yaml(specification: BaseModel) -> str:
    """The settings that have a value, as a file that `read_mapping` reads back."""
    content = specification.model_dump(mode="json", exclude_none=True)
    content = {key: value for key, value in content.items() if value not in ([], {})}
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=110)
