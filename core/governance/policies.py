"""Policies: named sets of acceptance criteria that a committee uses for study after study."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from ...data.errors import InputError, nearest
from ...data.specifications import Specification, read_mapping, specify
from ..store.settings import read_settings, write_setting
from ..study.criteria import Criterion

EXAMPLE = "example"
EXAMPLE_FILE = Path(__file__).with_name("example_policy.yaml")
_PREFIX = "policy:"


class Policy(Specification):
    name: str = Field(min_length=1, max_length=120)
    criteria: tuple[Criterion, ...] = Field(min_length=1, max_length=200)


def read_policy(path: Path) -> Policy:
    return specify(Policy, {"name": path.stem} | read_mapping(path), f"The policy '{path.name}' cannot be used")


def list_policies() -> dict[str, Policy]:
    """The store's policies by name, then the example."""
    saved = {name: Policy.model_validate(content) for name, content in read_settings(_PREFIX).items()}
    return saved | {EXAMPLE: read_policy(EXAMPLE_FILE)}


def open_policy(source: str) -> Policy:
    """A file, the name of a saved policy, or 'example'."""
    if Path(source).is_file():
        return read_policy(Path(source))
    known = list_policies()
    if source not in known:
        raise InputError(f"--policy '{source}' is neither a file nor a saved policy. {nearest(source, known)}")
    return known[source]


def save_policy(policy: Policy) -> None:
    """Studies hold their own copy of the criteria, so replacing a policy changes no earlier report."""
    if policy.name in (EXAMPLE, read_policy(EXAMPLE_FILE).name):
        raise InputError("That name belongs to the example. Give the policy a name of its own.")
    role = "reviewer" if policy.name in list_policies() else "analyst"
    write_setting(_PREFIX + policy.name, policy.model_dump(mode="json", exclude_defaults=True), role)


def policy_settings(source: str, additions: Sequence[str] = ()) -> dict[str, object]:
    """The settings of a study that is judged by this policy and any further criteria."""
    found = open_policy(source)
    return {"policy": found.name + " with additions" * bool(additions), "criteria": [*found.criteria, *additions]}
