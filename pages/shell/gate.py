"""Stands before every request: refuses other sites and strangers, and forbids the browser to load from outside."""

import hashlib
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ...core.sharing.access import Person, account_holder
from ...core.sharing.deployment import Deployment, deployment, is_loopback
from .sign_in import person_behind

POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; worker-src 'self' blob:; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'self'"
)
_HOLDER = "; holder="
_HEALTH = "/_stcore/health"
# The sign-in page is itself drawn over the stream, where `sign_in.admit` takes over.
_BEFORE_SIGN_IN = (_HEALTH, "/_stcore/host-config", "/_stcore/stream")


def holder_mark(person: Person) -> str:
    """Added to a download's content type, it has the gate hand the file to this analyst alone."""
    return _HOLDER + hashlib.sha256(person.name.encode()).hexdigest()


def is_local(request: HTTPConnection) -> bool:
    """A foreign Host is DNS rebinding. A foreign Origin would also make Streamlit look up its external address."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    ends = [(request.scope.get(end) or [None])[0] for end in ("server", "client")]
    named = host.rpartition(":")[0].strip("[]") if host.rpartition(":")[2].isdigit() else host
    return all(map(is_loopback, [named, *ends])) and (origin is None or urlsplit(origin).netloc == host)


def _refusal(request: HTTPConnection, shared: Deployment | None, person: Person) -> str | None:
    if shared is None:
        return None if is_local(request) else "CohortLens answers only on this computer, at localhost."
    path, headers = request.scope["path"], request.headers
    if path == _HEALTH:
        return None
    if (
        headers.get("host", "").lower() != urlsplit(shared.url).netloc
        or headers.get("origin", shared.url) != shared.url
    ):
        return f"CohortLens answers only at {shared.url}."
    if shared.proxy and not person.signed_in:
        return "CohortLens answers only through its sign-in proxy."
    guarded = path.startswith(("/media", "/component", "/app/")) or "/_stcore/" in path
    if guarded and not path.endswith(_BEFORE_SIGN_IN) and not person.may("viewer"):
        return "Sign in first."
    return None


def _may_receive(person: Person, headers: Headers) -> bool:
    kind = headers.get("content-type", "")
    return _HOLDER not in kind or (holder_mark(person) in kind and person.may("analyst"))


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request, shared = HTTPConnection(scope), deployment()
        person = person_behind(request, shared) if shared else account_holder()
        if refusal := _refusal(request, shared, person):
            answer = WebSocketClose(1008) if scope["type"] == "websocket" else PlainTextResponse(refusal, 403)
            return await answer(scope, receive, send)
        withheld = False

        async def guarded_send(message: Message) -> None:
            nonlocal withheld
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = POLICY
                if scope["path"].startswith("/media"):
                    headers["Cache-Control"] = "no-store"
                if withheld := not _may_receive(person, headers):
                    await PlainTextResponse("This download belongs to someone else.", 403)(scope, receive, send)
            if not withheld:
                await send(message)

        return await self.app(scope, receive, guarded_send)
