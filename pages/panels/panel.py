"""A group of study settings."""

from collections.abc import Callable
from dataclasses import dataclass

from ...data.cohort import Cohort
from ...models.model import Model


@dataclass(frozen=True)
class Panel:
    """With a title it is folded away under it; without one it is always in view."""

    order: int
    title: str | None
    draw: Callable[[Cohort, list[Model]], None]
