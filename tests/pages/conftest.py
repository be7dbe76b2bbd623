import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from streamlit.testing.v1 import AppTest

from cohortlens.core.sharing.access import Person
from cohortlens.core.store.desks import clear_desks
from cohortlens.pages.shell import navigation

expect.set_options(timeout=120_000)
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def _script():
    import importlib

    import streamlit as st

    from cohortlens.core.sharing.access import acting_as
    from cohortlens.pages.shell.navigation import shown_refusal
    from cohortlens.pages.widgets import draft

    with acting_as(st.session_state["person"]), shown_refusal():
        draft.attach()
        if settings := st.session_state.pop("settings", None):
            draft.start_over(settings)
        page = st.session_state["page"]
        (page if callable(page) else importlib.import_module(f"cohortlens.pages.{page}").PAGE.draw)()


class Screen:
    """One tab of the app, without a browser. It has every attribute of its AppTest, such as `error` and `selectbox`."""

    WIDGETS = (
        *("selectbox", "multiselect", "number_input", "text_input", "text_area", "date_input"),
        *("radio", "checkbox", "toggle", "button_group", "select_slider"),
    )

    def __init__(self, page, person, settings=None, address=()):
        self.app = AppTest.from_function(_script, default_timeout=120)
        self.app.query_params.update(address)
        self.app.session_state["went to"] = None
        self.app.session_state["person"], self.app.session_state["settings"] = person, settings
        self.turn_to(page)

    def __getattr__(self, name):
        return getattr(self.app, name)

    @property
    def draft(self):
        return self.app.session_state["draft"]

    @property
    def went_to(self):
        return self.app.session_state["went to"]

    @property
    def html(self):
        """The report blocks on the page."""
        return " ".join(element.proto.body for element in self.app.get("html"))

    def run(self):
        assert not self.app.run().exception
        return self

    def turn_to(self, page):
        self.app.session_state["page"] = page
        return self.run()

    def values(self, *labels):
        return [self.find(label).value for label in labels]

    def reloaded(self, person=None):
        """A new session at the same address."""
        state = self.app.session_state
        return Screen(state["page"], person or state["person"], address=self.app.query_params)

    def find(self, words, kinds=(*WIDGETS, "button")):
        """The first widget with this label, or else the first whose label holds these words."""
        labelled = [(widget.label.replace("\\", ""), widget) for kind in kinds for widget in getattr(self.app, kind)]
        found = [w for label, w in labelled if label == words] or [w for label, w in labelled if words in label]
        assert found, f"No '{words}' among {[label for label, _ in labelled]}"
        return found[0]

    def set(self, words, value):
        self.find(words, self.WIDGETS).set_value(value)
        return self.run()

    def press(self, words):
        self.find(words, ["button"]).click()
        return self.run()

    def upload(self, name, content, words=""):
        box, file = self.find(words, ["file_uploader"]), (name, content, "application/octet-stream")
        box.set_value([file] if box.proto.multiple_files else file)
        return self.run()


@pytest.fixture
def screen(monkeypatch):
    """Opens a page, named like "closer.explain" or given as a function, on a draft that holds the keywords.

    A move to another page is only noted, in `went_to`.
    """

    def note_move(page, **_):
        navigation.st.session_state["went to"] = page.url_path or "home"
        navigation.st.stop()

    monkeypatch.setattr(navigation.st, "switch_page", note_move)
    yield lambda page, *, role="administrator", **settings: Screen(page, Person("rui", (role,)), settings)
    clear_desks(time.time())


@contextmanager
def running_app(home, *options, port=0, **environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", port))
        port = probe.getsockname()[1]
    home.mkdir(exist_ok=True)
    variables = {**os.environ, "COHORTLENS_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true", **environment}
    command = [sys.executable, "-m", "cohortlens", "app", "--port", str(port), *options]
    process = subprocess.Popen(command, env=variables, cwd=home.parent, stdout=subprocess.DEVNULL)
    try:
        for _ in range(600):
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health").close()
                break
            except OSError:
                time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def start_app():
    """Starts the app on a store, as a context manager that gives its address."""
    return running_app


@pytest.fixture
def app_url(store):
    with running_app(store) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        if os.environ.get("CI"):
            pytest.fail("Chromium is needed for the browser tests.")
        pytest.skip("Install Chromium to run the browser tests.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


class Visitor:
    """A person at the app. Set SCREENSHOTS to a folder to keep what `look` sees."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_timeout(250)
        expect(self.page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]')).to_be_visible()

    def press(self, name):
        self.settle()
        self.page.get_by_role("button", name=name, exact=True).click()

    def click(self, text):
        """A choice, or the title of something folded."""
        self.settle()
        self.page.get_by_role("main").get_by_text(text, exact=True).first.click()

    def follow(self, link, folded_under=None):
        self.settle()
        menu = self.page.get_by_test_id("stSidebar")
        if folded_under:
            menu.get_by_text(folded_under, exact=True).click()
        menu.get_by_role("link", name=link, exact=True).click()

    def upload(self, path):
        self.settle()
        self.page.locator("input[type=file]").first.set_input_files(path)

    def choose(self, label, option):
        self.settle()
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option).first.click()
        self.page.mouse.click(self.page.viewport_size["width"] - 25, 90)

    def type(self, label, text, role="textbox", *, exact=False):
        self.settle()
        box = self.page.get_by_role(role, name=label, exact=exact).first
        box.fill(text)
        box.blur()

    def with_few_resamples(self):
        self.click("Names, resampling and privacy")
        self.type("Resamples", "20", "spinbutton")

    def reload(self):
        self.settle()
        self.page.reload()

    def view(self, *names):
        """A chapter of a report, and then one of its sections."""
        for name in names:
            self.settle()
            self.page.get_by_role("radio", name=name).last.click()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path()

    def look(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.settle()
            expect(self.page.get_by_test_id("stSkeleton")).to_have_count(0)
            self.page.wait_for_timeout(700)
            self.page.screenshot(path=f"{folder}/{name}.png")


@pytest.fixture
def visitor(browser):
    """Fails the test if the browser asked for anything outside this computer."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(120_000)
    hosts = set()
    context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    yield Visitor(context.new_page())
    context.close()
    assert hosts <= {"127.0.0.1", "localhost", None}
