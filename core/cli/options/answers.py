"""The authors' answers to the TRIPOD+AI checklist."""

from typing import Annotated

from ....data.errors import InputError
from ..settings import Settings, option


def options(
    answers: Annotated[
        list[str] | None, option("--answer", "ITEM=TEXT", "Answer a TRIPOD+AI item, such as 17.")
    ] = None,
) -> Settings:
    if wrong := [answer for answer in answers or [] if "=" not in answer]:
        raise InputError(f"--answer '{wrong[0][:40]}' names no item. Write it like --answer '18a=No outside funding'.")
    return {"answers": {item.strip(): text for item, _, text in (answer.partition("=") for answer in answers or [])}}
