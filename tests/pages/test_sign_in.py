import http.client
import json
import os
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from cohortlens.core.report.report import Report
from cohortlens.core.sharing.access import Person
from cohortlens.core.sharing.deployment import deployment
from cohortlens.core.store import audit
from cohortlens.core.store.decisions import list_decisions
from cohortlens.core.store.runs import save_run
from cohortlens.core.study.study import make_study
from cohortlens.core.workflow import run_study
from cohortlens.pages.shell.gate import Gate, holder_mark

SECRET = "s" * 32
ROLES = {"viewer": ["vera@example.org"], "reviewer": ["group:committee"], "administrator": ["Adam@example.org"]}
# Loaded by the server and by its jobs: notes every host that they look up or reach, and lets none but ours through.
WATCH = """
import pathlib, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        place = arguments[0] if "get" in event else arguments[1]
        host = place[0] if isinstance(place, tuple) else place
        host = host.decode() if isinstance(host, bytes) else host
        with pathlib.Path(__file__).with_name("hosts").open("a") as hosts:
            print(host, file=hosts)
        if host != "127.0.0.1":
            raise OSError("Not on this computer.")

sys.addaudithook(watch)
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def provider():
    port, reviewer = free_port(), {"sub": "rui", "email": "rui@example.org", "groups": ["committee"]}
    command = [
        "-m",
        "oidc_provider_mock",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--user-claims",
        json.dumps(reviewer),
    ]
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
        process.kill()


def status_of(address, method="GET", cookies=()):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(method, parts.path, headers={"Cookie": "; ".join(f"{c['name']}={c['value']}" for c in cookies)})
    return connection.getresponse().status


def test_sign_in_roles_deep_links_and_downloads_in_a_browser(
    browser, provider, start_app, store, cohort_file, simulate, tmp_path, monkeypatch
):
    study = {"cohort": str(cohort_file), "event": "died_5y", "models": [{"kind": "risk", "source": "risk"}]}
    monkeypatch.setattr(Report, "files", {"report.pdf": b"%PDF" * 500, "results.json": b"{}"})
    save_run(run_study(make_study(study | {"bootstrap": 0})))
    simulate(seed=1).to_csv(tmp_path / "later.csv", index=False)
    (tmp_path / "watch").mkdir()
    (tmp_path / "watch/sitecustomize.py").write_text(WATCH)
    watched = os.pathsep.join(filter(None, [str(tmp_path / "watch"), os.environ.get("PYTHONPATH")]))
    outside, port = [], free_port()
    oidc = {"client_id": "app", "client_secret": "any", "cookie_secret": SECRET}
    oidc["server_metadata_url"] = f"{provider}/.well-known/openid-configuration"
    url, file = f"http://127.0.0.1:{port}", tmp_path / "sign-in.json"
    file.write_text(json.dumps({"url": url, "oidc": oidc, "roles": ROLES}))

    def stop(route):
        """The provider's own form asks for a style sheet from outside; nothing is let out."""
        if not route.request.frame.url.startswith(provider):
            outside.append(route.request.url)
        route.abort()

    def sign_in(name):
        context = browser.new_context()
        context.set_default_timeout(90_000)
        context.route(lambda address: urlsplit(address).hostname != "127.0.0.1", stop)
        page = context.new_page()
        page.goto(f"{url}/results")
        expect(page.get_by_text("Sign in with your organisation")).to_be_visible()
        assert "cohort.csv" not in page.content()
        page.get_by_role("button", name="Sign in").click()
        page.get_by_placeholder("sub").fill(name)
        page.get_by_role("button", name="Authorize").click()
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        return page

    def download(page, label):
        with page.expect_download() as started:
            page.get_by_role("button", name=label).click()
        assert started.value.path().stat().st_size > 1000
        return started.value.url

    def approve(page):
        page.get_by_role("link", name="Review and decide").click()
        page.get_by_role("radiogroup").get_by_text("Approved", exact=True).click()
        expect(page.get_by_text("Review again by")).to_be_visible()
        page.get_by_role("textbox", name="Reasons").fill("Well calibrated.")
        page.get_by_role("button", name="Sign the decision").click()

    with start_app(store, "--sign-in", str(file), port=port, PYTHONPATH=watched):
        viewer = sign_in("vera@example.org")
        expect(viewer.get_by_text("Our models")).to_be_visible()
        expect(viewer.get_by_role("link", name="Cohort")).to_have_count(0)
        viewer.goto(f"{url}/cohort")
        expect(viewer.get_by_text("You need the analyst role")).to_be_visible()
        viewer.get_by_role("link", name="Results").click()
        report, viewers = download(viewer, "Download the PDF"), viewer.context.cookies()
        assert (status_of(report, cookies=viewers), status_of(report)) == (200, 403)
        assert status_of(f"{url}/_stcore/upload_file/a/b", "PUT") == 403

        administrator = sign_in("adam@example.org")
        administrator.get_by_text("Administration").click()
        administrator.get_by_role("link", name="Backup and deletion").click()
        rows = download(administrator, "Download a backup")
        assert [status_of(rows, cookies=c) for c in (administrator.context.cookies(), viewers, ())] == [200, 403, 403]
        administrator.get_by_role("link", name="Monitoring").click()
        expect(administrator.get_by_text("Rerun on a new extract")).to_be_visible()
        administrator.locator("input[type=file]").set_input_files(tmp_path / "later.csv")
        administrator.get_by_role("button", name="Run the study on its").click()
        expect(administrator.get_by_text("2. later.csv")).to_be_visible(timeout=180_000)
        approve(administrator)
        expect(administrator.get_by_text("no one approves their own")).to_be_visible()

        approve(reviewer := sign_in("rui"))
        expect(reviewer.get_by_text("Latest decision")).to_be_visible()

        file.write_text(json.dumps({"url": url, "oidc": oidc, "roles": {}}))
        viewer.get_by_role("link", name="Monitoring").click()
        expect(viewer.get_by_text("have no role here")).to_be_visible()
        for page in (viewer, administrator, reviewer):
            page.context.close()
    assert [(decision.reviewer, decision.signed_in) for decision in list_decisions()] == [("rui@example.org", True)]
    assert {entry.actor for entry in audit.entries() if entry.action == "export"} == {
        "vera@example.org",
        "adam@example.org",
    }
    assert outside == [] and set((tmp_path / "watch/hosts").read_text().split()) == {"127.0.0.1"}


@pytest.fixture
def configure(tmp_path, monkeypatch):
    def write(**content):
        (tmp_path / "sign-in.json").write_text(json.dumps({"url": "https://lens.example", "roles": ROLES} | content))
        monkeypatch.setenv("COHORTLENS_SIGN_IN", str(tmp_path / "sign-in.json"))

    return write


def test_behind_a_proxy_a_name_counts_only_with_the_secret(configure):
    """The client calls the gate in memory; no socket is opened."""
    configure(proxy={"secret": SECRET})
    rows = PlainTextResponse("id,risk", media_type="text/csv" + holder_mark(Person("adam@example.org")))
    client = TestClient(Gate(rows), "https://lens.example")

    def answer(name, secret=SECRET, **more):
        return client.get("/media/a", headers={"X-Forwarded-Email": name, "X-CohortLens-Secret": secret, **more})

    assert answer("adam@example.org").text == "id,risk"
    for refused in (
        answer("adam@example.org", "wrong"),
        answer("adam@example.org", Origin="https://other.example"),
        answer("vera@example.org"),
        answer("group:committee"),
        answer(""),
    ):
        assert refused.status_code == 403 and "id,risk" not in refused.text


def test_an_unverified_email_holds_no_role(configure):
    configure(oidc={"server_metadata_url": "x", "client_id": "x", "client_secret": "x", "cookie_secret": SECRET})
    claims = {"is_logged_in": True, "email": "adam@example.org"}
    assert deployment().person_from_claims(claims).may("administrator")
    assert not deployment().person_from_claims(claims | {"email_verified": False}).may("viewer")


def test_no_other_address_is_served_without_sound_sign_in(cli, monkeypatch, configure):
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: pytest.fail("The server was started."))
    status, printed = cli("app", "--host", "0.0.0.0")
    assert status == 2 and "needs sign-in" in printed
    for peer, expected in (("127.0.0.1", 200), ("192.0.2.1", 403)):
        in_memory = TestClient(Gate(PlainTextResponse("page")), "http://localhost", client=(peer, 1))
        assert in_memory.get("/").status_code == expected
    configure(url="http://lens.example", proxy={"secret": "short"})
    status, printed = cli("app", "--host", "0.0.0.0")
    assert status == 2 and "https://" in printed and "'proxy.secret'" in printed
