"""How long work says where it has got to."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done and what is being done now."""


def unwatched(done: float, activity: str) -> None:
    """For callers that do not show progress."""
