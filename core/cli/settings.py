"""Lets commands share groups of options, each of which turns its options into study settings."""

import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Any, get_args

import typer

Settings = dict[str, Any]


def with_options(*groups: Callable[..., Settings]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add the groups' options to a command, whose first parameter receives the settings that the user gave."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = list(inspect.signature(command).parameters.values())[1:]
        wanted = [inspect.signature(group).parameters for group in groups]
        shared = {name: parameter for parameters in wanted for name, parameter in parameters.items()}
        for group, parameters in zip(groups, wanted, strict=True):
            _file_under(_heading(group), parameters.values())

        def run(**given: Any) -> None:
            settings: Settings = {}
            for group, parameters in zip(groups, wanted, strict=True):
                found = group(**{name: given[name] for name in parameters})
                settings |= {key: value for key, value in found.items() if value not in (None, [], {})}
            command(settings, **{parameter.name: given[parameter.name] for parameter in own})

        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
        run.__dict__["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return decorate


def _heading(group: Callable[..., Settings]) -> str:
    """The first sentence of the group's docstring, or of its module's."""
    return (group.__doc__ or sys.modules[group.__module__].__doc__ or "").split(".")[0]


def _file_under(heading: str, parameters: Iterable[inspect.Parameter]) -> None:
    for parameter in parameters:
        for described in get_args(parameter.annotation)[1:]:
            described.rich_help_panel = heading


def option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)
