"""The app in Chromium, and the clock by which a person waits for it."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import psutil
from playwright.sync_api import Locator, Page, sync_playwright

from cohortlens.core.store.database import store_at
from cohortlens.core.store.drafts import load_draft, save_draft

IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'
# Timed in the browser, from the press to the end of the rerun, so that the driver's own waiting is left out.
CLOCK = """
for (const kind of ["click", "keydown"]) addEventListener(kind, () => window.pressed = performance.now(), true);
new MutationObserver(() => window.drawn = performance.now())
    .observe(document, {subtree: true, attributeFilter: ["data-test-script-state"]});
"""


@dataclass(frozen=True)
class Visit:
    page: Page
    server: psutil.Process
    url: str
    store: Path

    def reach(self, text: str) -> None:
        main = self.page.get_by_role("main")
        refusal = main.get_by_test_id("stAlertContentError")
        main.get_by_text(text).or_(refusal).first.wait_for()
        assert not refusal.count(), refusal.first.inner_text()
        self.page.locator(IDLE).wait_for()

    def waited(self, act: Callable[[], object], text: str) -> float:
        """The seconds from a press until the page has settled and shows the text."""
        act()
        self.page.wait_for_function("() => window.drawn > window.pressed")
        self.reach(text)
        return self.page.evaluate("window.drawn - window.pressed") / 1000

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name).first

    def upload(self, file: Path, text: str) -> None:
        self.page.locator("input[type=file]").first.set_input_files(file)
        self.reach(text)

    def download(self, name: str) -> Path:
        with self.page.expect_download() as download:
            self.button(name).click()
        return download.value.path()

    def open(self, path: str, text: str, **answers: Any) -> None:
        """Load a page of the same draft, with these answers as if they had been typed into its forms."""
        draft = parse_qs(urlsplit(self.page.url).query).get("draft", [""])[0]
        if answers:
            with store_at(self.store):
                save_draft(draft, load_draft(draft) | answers)
        self.page.goto(f"{self.url}/{path}?draft={draft}")
        self.reach(text)

    def find_the_file(self) -> None:
        """Take the few seconds that a person does, in which a new server loads its libraries."""
        family = [self.server, *self.server.children()]
        while True:
            before = sum(member.cpu_times().user for member in family)
            time.sleep(0.5)
            if sum(member.cpu_times().user for member in family) - before < 0.05:
                return


@contextmanager
def new_server(store: Path) -> Iterator[Visit]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    environment = {**os.environ, "COHORTLENS_HOME": str(store), "STREAMLIT_SERVER_HEADLESS": "true"}
    command = [sys.executable, "-m", "cohortlens", "app", "--port", str(port)]
    server = psutil.Popen(command, env=environment, cwd=store.parent, stdout=subprocess.DEVNULL)
    try:
        with sync_playwright() as playwright:
            chromium = shutil.which("chromium") or shutil.which("chromium-browser")
            page = playwright.chromium.launch(executable_path=chromium).new_page(
                viewport={"width": 1366, "height": 768}
            )
            page.set_default_timeout(600_000)
            page.add_init_script(CLOCK)
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"{url}/_stcore/health"):
                    break
                time.sleep(0.05)
            yield Visit(page, server, url, store)
    finally:
        for member in [*server.children(recursive=True), server]:
            member.kill()
        server.wait()
