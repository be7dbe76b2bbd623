"""Tells core who is behind a request or a session, and asks strangers to sign in."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.requests import HTTPConnection, Request
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ...core.sharing.access import NOBODY, Person, account_holder, current_person, identify_with
from ...core.sharing.deployment import Deployment, deployment, refuse_open_server
from ...core.store.desks import desks_expiring
from ..widgets.text import literal


def streamlit_secrets() -> dict[str, Any]:
    """What `st.login` needs."""
    if not (shared := deployment()) or not shared.oidc:
        return {}
    provider = shared.oidc.model_dump(exclude={"name_claim", "groups_claim"})
    return {"auth": {"redirect_uri": f"{shared.url}/oauth2callback", **provider}}


@asynccontextmanager
async def serving(_: object) -> AsyncIterator[None]:
    """Holds however the server was started, also by `streamlit run`."""
    refuse_open_server(st.get_option("server.address"))
    identify_with(_person_in_session)
    with desks_expiring():
        yield


def person_behind(request: HTTPConnection, shared: Deployment) -> Person:
    """Streamlit checks its sign-in cookie only for the stream, and has no public way to read it elsewhere."""
    from streamlit.web.server.starlette.starlette_auth_routes import _get_cookie_value_from_request
    from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

    if shared.proxy:
        return shared.person_from_headers(request.headers)
    cookie = _get_cookie_value_from_request(Request({**request.scope, "type": "http"}), USER_COOKIE_NAME)
    return shared.person_from_claims(json.loads(cookie) if cookie else {})


def _person_in_session() -> Person:
    if (shared := deployment()) is None:
        return account_holder()
    if get_script_run_ctx(suppress_warning=True) is None:
        return NOBODY
    return shared.person_from_headers(st.context.headers) if shared.proxy else shared.person_from_claims(st.user)


def admit() -> None:
    """Ends the page unless the visitor holds a role."""
    if (shared := deployment()) is None:
        return
    person = current_person()
    if person.signed_in:
        st.sidebar.caption(literal(f"{person.name}\n{', '.join(person.roles).capitalize() or 'No role'}"))
        if shared.oidc:
            st.sidebar.button("Sign out", on_click=st.logout)
    if person.may("viewer"):
        return
    st.title("CohortLens")
    if person.signed_in:
        st.info(literal(f"You are signed in as {person.name}, but have no role here. Ask an administrator for one."))
    else:
        st.write("Sign in with your organisation's account to continue.")
        st.button("Sign in", type="primary", on_click=st.login)
    st.stop()
