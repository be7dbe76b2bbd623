"""The app's short waits: the first page, each page change and each widget."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from browser import Visit, new_server
from harness import Cost, Row, timed
from jobs import JOBS

FIRST_PAGE, STEP = Cost(3), Cost(0.5)


def first_visits(visit: Visit, folder: Path) -> tuple[dict[str, float], dict[str, float]]:
    """The way from an upload to its report: the steps that only draw a page, and those that work on every row."""
    drawing = {"1. Cohort": visit.waited(visit.button("Use my cohort").click, "Your cohort")}
    working = {"read": timed(lambda: visit.upload(folder / "cohort.csv", "Check their roles"))[1]}
    working["store"] = visit.waited(visit.button("Confirm and choose the model").click, "What do you have")
    drawing["2. Model"] = visit.waited(visit.page.get_by_text("A formula file").click, "Model file")
    visit.page.locator("input[type=file]").first.set_input_files(folder / "model.json")
    visit.reach("under review")
    drawing["3. Study"] = visit.waited(visit.button("Design the study").click, "had the event")
    working["check"] = visit.waited(visit.button("Check the data").click, "The study can run")
    visit.button("Run the validation").click()
    visit.download("Download the PDF")
    return drawing, working


def page_changes(visit: Visit) -> dict[str, float]:
    pages = {
        "1. Cohort": "Check their roles",
        "2. Model": "under review",
        "Mapping and eligibility": "No columns need matching",
        "3. Study": "had the event",
        "4. Checks": "The study can run",
        "Home": "Our models",
        "Review and decide": "Evidence",
        "Monitoring": "Nothing to compare",
        "5. Results": "Does it rank",
    }
    return {name: visit.waited(visit.page.get_by_role("link", name=name).click, text) for name, text in pages.items()}


def widgets(visit: Visit) -> dict[str, float]:
    page = visit.page

    def enter(label: str, text: str) -> None:
        page.get_by_role("textbox", name=label).fill(text)
        page.keyboard.press("Enter")

    found = {
        name: visit.waited(page.get_by_role("radio", name=name).first.click, "This section answers")
        for name in ("Performance", "Calibration", "Patients and data")
    }
    visit.waited(page.get_by_role("link", name="3. Study").click, "had the event")
    found["threshold"] = visit.waited(lambda: enter("At what risk", "20"), "had the event")
    found["horizon"] = visit.waited(lambda: enter("Risk by when", "3y"), "within 3 years")
    return found


def slowest(kind: str, times: dict[str, float], size: int) -> Row:
    name = max(times, key=times.__getitem__)
    return Row(f"Slowest of {len(times)} {kind} ({name}): {size:,} rows", app=Cost(times[name]), budget=STEP)


def rows(size: str = "") -> Iterator[Row]:
    for count in [int(size)] if size else (1_000, 100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as place, new_server((folder := Path(place)) / "store") as visit:
            JOBS["validate"].write(folder, count)
            _, seconds = timed(lambda: visit.open("", "Try an example"))
            if count == 1_000:
                yield Row("First page of a server that has just started", app=Cost(seconds), budget=FIRST_PAGE)
            visit.find_the_file()
            drawing, working = first_visits(visit, folder)
            for step, seconds in working.items():
                yield Row(f"The step that has to {step} the cohort: {count:,} rows", app=Cost(seconds))
            visit.find_the_file()
            yield slowest("first visits", drawing, count)
            yield slowest("page changes", page_changes(visit), count)
            yield slowest("widgets", widgets(visit), count)
