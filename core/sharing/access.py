"""Who is acting, and what their roles allow. Core asks here, so no page can forget to."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

from ...data.errors import InputError

Role = Literal["viewer", "analyst", "reviewer", "administrator"]


class AccessError(InputError):
    """The person lacks the role that the action needs."""


@dataclass(frozen=True)
class Person:
    """Every role includes the viewer's, and the administrator's includes all. Only a sign-in proves the name."""

    name: str
    roles: tuple[Role, ...] = ()
    signed_in: bool = True

    def may(self, role: Role) -> bool:
        return role in self.roles or "administrator" in self.roles or (role == "viewer" and bool(self.roles))


NOBODY = Person("nobody", signed_in=False)


def account_holder() -> Person:
    """Without sign-in, whoever runs the program owns the store's files and so holds every role."""
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # A container's account may have no name.
        name = "local user"
    return Person(name, ("administrator",), signed_in=False)


_acting: ContextVar[Person | None] = ContextVar("acting", default=None)
_identify: Callable[[], Person] = account_holder


def identify_with(identify: Callable[[], Person]) -> None:
    """Have a server say who is behind each call. It is asked anew every time, so no session's answer is shared."""
    global _identify
    _identify = identify


def current_person() -> Person:
    return _acting.get() or _identify()


@contextmanager
def acting_as(person: Person) -> Iterator[None]:
    """For work done on someone's behalf in another thread or process."""
    token = _acting.set(person)
    try:
        yield
    finally:
        _acting.reset(token)


def require(role: Role, action: str) -> Person:
    """The current person, if they hold the role. `action` completes 'You need the analyst role to ...'."""
    person = current_person()
    if not person.may(role):
        raise AccessError(f"You need the {role} role to {action}. Ask an administrator of this server for it.")
    return person
