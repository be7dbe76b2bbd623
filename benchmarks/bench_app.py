"""The app as a person waits for it, in Chromium: the first page, each page change and widget, and upload to PDF."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cohorts import formula, survival_cohort
from harness import Row, timed
from playwright.sync_api import Locator, Page, sync_playwright

FIRST_PAGE, STEP = 3.0, 0.5
IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'
# Timed in the browser, from the press to the end of the rerun, so that the driver's own waiting is left out.
CLOCK = """
for (const kind of ["click", "keydown"]) addEventListener(kind, () => window.pressed = performance.now(), true);
new MutationObserver(() => window.drawn = performance.now())
    .observe(document, {subtree: true, attributeFilter: ["data-test-script-state"]});
"""


@contextmanager
def serving(store: Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = {**os.environ, "COHORTLENS_HOME": str(store), "STREAMLIT_SERVER_HEADLESS": "true"}
    command = [sys.executable, "-m", "cohortlens", "app", "--port", str(port)]
    process = subprocess.Popen(command, env=environment, cwd=store.parent, stdout=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health"):
                break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def reach(page: Page, text: str) -> None:
    page.get_by_role("main").get_by_text(text).first.wait_for()
    page.locator(IDLE).wait_for()


def waited(page: Page, act: Callable[[], object], text: str) -> float:
    act()
    while not page.evaluate("window.drawn > window.pressed"):
        page.wait_for_timeout(50)
    reach(page, text)
    return page.evaluate("window.drawn - window.pressed") / 1000


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def upload_to_pdf(page: Page, cohort: Path, model: Path) -> dict[str, float]:
    """The wait at each step that reads, stores or checks the cohort for the first time."""
    page.locator("input[type=file]").first.set_input_files(cohort)
    steps = {"reading the upload": timed(lambda: reach(page, "Check their roles"))[1]}
    steps["storing the cohort"] = waited(page, button(page, "Confirm and choose the model").click, "What do you have")
    waited(page, page.get_by_text("A formula file").click, "Model file")
    page.locator("input[type=file]").first.set_input_files(model)
    steps["opening the Study page"] = waited(page, button(page, "Design the study").click, "had the event")
    steps["checking the data"] = waited(page, button(page, "Check the data").click, "The study can run")
    button(page, "Run the validation").click()
    with page.expect_download():
        button(page, "Download the PDF").click()
    return steps


def page_changes(page: Page) -> dict[str, float]:
    pages = {
        "1. Cohort": "Check their roles",
        "2. Model": "under review",
        "Mapping and eligibility": "Every input",
        "3. Study": "had the event",
        "4. Checks": "The study can run",
        "Home": "Our models",
        "Review and decide": "Evidence",
        "Monitoring": "Nothing to compare",
        "5. Results": "Does it rank",
    }
    return {name: waited(page, page.get_by_role("link", name=name).click, text) for name, text in pages.items()}


def widgets(page: Page) -> dict[str, float]:
    def enter(label: str, text: str) -> None:
        page.get_by_role("textbox", name=label).fill(text)
        page.keyboard.press("Enter")

    found = {
        name: waited(page, page.get_by_role("radio", name=name).first.click, "This section answers")
        for name in ("Performance", "Calibration", "Patients and data")
    }
    waited(page, page.get_by_role("link", name="3. Study").click, "had the event")
    found["threshold"] = waited(page, lambda: enter("At what risk", "20"), "had the event")
    found["horizon"] = waited(page, lambda: enter("Risk by when", "3y"), "within 3 years")
    return found


def visit(page: Page, folder: Path, size: int) -> Iterator[Row]:
    survival_cohort(size).drop(columns="died_5y").to_csv(cohort := folder / "cohort.csv", index=False)
    (model := folder / "model.json").write_text(json.dumps(formula()))
    with serving(folder / "store") as url:
        _, seconds = timed(lambda: (page.goto(url), reach(page, "Try an example")))
        yield Row(f"App, {size:,} rows: first page of a server that has just started", seconds, budget=FIRST_PAGE)
        waited(page, button(page, "Use my cohort").click, "Your cohort")
        steps, seconds = timed(lambda: upload_to_pdf(page, cohort, model))
        yield Row(f"App, {size:,} rows: upload to PDF", seconds, budget=45)
        yield from (Row(f"App, {size:,} rows: of which {step}", taken) for step, taken in steps.items())
        for kind, times in (("page change", page_changes(page)), ("widget", widgets(page))):
            slowest = max(times, key=times.__getitem__)
            yield Row(f"App, {size:,} rows: slowest {kind} of {len(times)} ({slowest})", times[slowest], budget=STEP)


def rows() -> Iterator[Row]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser")
        )
        for size in (1_000, 100_000):
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(180_000)
            page.add_init_script(CLOCK)
            with tempfile.TemporaryDirectory() as folder:
                yield from visit(page, Path(folder), size)
            page.close()
