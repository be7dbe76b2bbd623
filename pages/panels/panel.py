"""A group of study settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ...data.cohort import Cohort
from ...models.model import Model

Heading = Literal["", "More analyses", "Special data", "The report"]


@dataclass(frozen=True)
class Panel:
    """With a title it is folded away under it; without one it is always in view. Panels that share a `heading` stand
    together."""

    order: int
    title: str | None
    draw: Callable[[Cohort, list[Model]], None]
    heading: Heading = ""
