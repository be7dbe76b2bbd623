"""How a shared server signs people in and which roles they get, from the file that its operator writes."""

import hmac
import ipaddress
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from ...data.errors import InputError
from ...data.specifications import Specification, read_mapping, specify
from .access import NOBODY, Person, Role

VARIABLE = "COHORTLENS_SIGN_IN"
SECRET_HEADER = "X-CohortLens-Secret"


class OpenId(Specification):
    server_metadata_url: str
    client_id: str
    client_secret: str = Field(repr=False)
    cookie_secret: str = Field(min_length=32, repr=False, description="Signs the sign-in cookie.")
    name_claim: str = Field(default="email", description="Names a person; users must not be able to choose it.")
    groups_claim: str = "groups"


class Proxy(Specification):
    secret: str = Field(min_length=32, repr=False, description="Sent by the proxy, to prove that it is the proxy.")
    name_header: str = "X-Forwarded-Email"
    groups_header: str | None = Field(default=None, description="Holds the person's groups, separated by commas.")


class Deployment(Specification):
    url: str = Field(description="The address that people type.")
    oidc: OpenId | None = None
    proxy: Proxy | None = None
    roles: dict[Role, tuple[str, ...]] = Field(description="For each role, names and 'group:NAME' entries.")

    @field_validator("url")
    @classmethod
    def _origin(cls, url: str) -> str:
        parts = urlsplit(url.lower())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise ValueError("write it like https://cohortlens.hospital.example, without a path")
        if parts.scheme == "http" and not is_loopback(parts.hostname):
            raise ValueError("it must begin with https://, or sign-ins and patient rows would travel unencrypted")
        return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if (self.oidc is None) == (self.proxy is None):
            raise ValueError("give either 'oidc' or 'proxy'")
        return self

    def person_from_claims(self, claims: Mapping[str, Any]) -> Person:
        """Whom the provider's verified token names."""
        if self.oidc is None or not claims.get("is_logged_in"):
            return NOBODY
        name, groups = claims.get(self.oidc.name_claim), claims.get(self.oidc.groups_claim) or []
        if not name or (self.oidc.name_claim == "email" and claims.get("email_verified") in (False, "false")):
            return Person(f"an account without a verified {self.oidc.name_claim}")
        return self._person(str(name), [groups] if isinstance(groups, str) else list(groups))

    def person_from_headers(self, headers: Mapping[str, str]) -> Person:
        """Whom the proxy names. Anyone can send a header, so it counts only beside the proxy's secret."""
        proxy = self.proxy
        if proxy is None or not hmac.compare_digest(headers.get(SECRET_HEADER, "").encode(), proxy.secret.encode()):
            return NOBODY
        name = headers.get(proxy.name_header, "").strip()
        groups = headers.get(proxy.groups_header, "").split(",") if proxy.groups_header else []
        return self._person(name, groups) if name else NOBODY

    def _person(self, name: str, groups: list[str]) -> Person:
        name = name.strip().lower()
        known_as = {f"group:{str(group).strip().lower()}" for group in groups}
        known_as |= set() if name.startswith("group:") else {name}
        held: list[Role] = [role for role, members in self.roles.items() if known_as & {m.lower() for m in members}]
        return Person(name, tuple(held))


def deployment() -> Deployment | None:
    """None when no sign-in is configured. The file is read again when it changes, so a role can be withdrawn."""
    if not (named := os.environ.get(VARIABLE)):
        return None
    path = Path(named)
    return _read(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=1)
def _read(path: Path, changed: int) -> Deployment:
    return specify(Deployment, read_mapping(path), f"The sign-in file '{path.name}' cannot be used")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def refuse_open_server(host: str | None) -> None:
    if deployment() is None and not is_loopback(host):
        raise InputError(
            f"Listening on '{host or 'every address'}' would let others reach patient rows, so it needs sign-in. "
            "Give --sign-in FILE (see docs/deployment.md), or listen on 127.0.0.1."
        )
