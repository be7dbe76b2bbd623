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

expect.set_options(timeout=120_000)
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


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
