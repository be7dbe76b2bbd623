"""Every feature through the app, the command line and the Python API, at three sizes. The three must agree.

`jobs:NAME` runs one of `JOBS`, and `jobs:NAME:ROWS` runs it at one size.
"""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from browser import Visit, new_server
from harness import Cost, Row, measured_command, measured_process, timed, watched_memory
from jobs import JOBS, Feature

import cohortlens
from cohortlens.core.store.database import store_at
from cohortlens.core.store.models import save_model

SIZES = (1_000, 100_000, 1_000_000)


@dataclass(frozen=True)
class Route:
    """A feature's way through the app from a confirmed cohort, by the words on screen. `answers` are those that its
    forms keep under names of their own."""

    after_cohort: str = "The study"
    page: str = ""
    ready: str = ""
    button: str = ""
    download: str = "Download the PDF"
    answers: dict[str, str] = field(default_factory=dict)


ROUTES = {
    "validate": Route(page="checks", ready="The study can run", button="Run the validation"),
    "check": Route(page="checks", ready="The study can run", download=""),
    "explain": Route(page="explain", ready="How this was done", download="Download as PDF"),
    "dynamic": Route(
        "Download every prediction",
        button="Validate and write",
        answers={"_purpose": "follow", "_other_code:0": "censored"},
    ),
    "develop": Route(
        "Effort",
        button="Develop the model",
        answers={"_purpose": "develop", "_recipe": JOBS["develop"].settings["recipe"], "_horizons": "5"},
    ),
}


def through_command(feature: Feature, folder: Path) -> Cost:
    model, study = ["--model", folder / "model.json"], ["--study", folder / "study.json"]
    options = {
        "check": study,
        "predict": [*model, "--horizon", "5y", "--out", folder / "risks.csv"],
        "explain": [*model, "--out", folder / "out"],
    }
    return measured_command(feature, folder / "cohort.csv", *options.get(feature, [*study, "--out", folder / "out"]))


def through_api(feature: Feature, folder: Path) -> Cost:
    printed, cost = measured_process(Path(__file__).with_name("api_call.py"), feature, folder)
    return Cost(float(printed), cost.megabytes)


def through_app(feature: Feature, folder: Path, settings: dict[str, Any]) -> Cost:
    """From the upload to the download, without the time spent on forms."""
    with new_server(folder / "store") as visit:
        visit.open("", "Try an example")
        visit.find_the_file()
        with watched_memory(visit.server) as readings:
            seconds = _predict(visit, folder) if feature == "predict" else _study(visit, feature, folder, settings)
    return Cost(seconds, max(readings))


def _study(visit: Visit, feature: Feature, folder: Path, settings: dict[str, Any]) -> float:
    route = ROUTES[feature]
    answers = {key: value for key, value in settings.items() if key != "recipe"} | route.answers
    visit.open("cohort", "Your cohort")
    _, reading = timed(lambda: visit.upload(folder / "cohort.csv", "Check their roles"))
    visit.open("cohort", "Check their roles", **answers)
    start = time.perf_counter()
    visit.waited(visit.button("Confirm and").click, route.after_cohort)
    if route.page:
        visit.open(route.page, route.ready, **answers)
    if route.button:
        visit.button(route.button).click()
        visit.reach(route.download)
    if route.download:
        visit.download(route.download)
    return reading + time.perf_counter() - start


def _predict(visit: Visit, folder: Path) -> float:
    with store_at(visit.store):
        source = save_model(cohortlens.load_model(folder / "model.json"))
    visit.open("predict", "A file with one row per patient", _predict=source)
    start = time.perf_counter()
    visit.upload(folder / "cohort.csv", "Highest risk first")
    downloaded, seconds = visit.download("Download every row"), time.perf_counter() - start
    shutil.copy(downloaded, folder / "app.csv")
    return seconds


def require_agreement(feature: Feature, folder: Path) -> None:
    if feature == "predict":
        answers = [pd.read_csv(folder / name).risk for name in ("risks.csv", "app.csv")]
    elif feature in ("check", "explain"):
        return
    else:
        files = [folder / "out" / "results.json", next(folder.glob("store/runs/*/results.json"))]
        answers = [pd.DataFrame(json.loads(file.read_bytes())["values"]).estimate for file in files]
    for answer in answers:
        np.testing.assert_allclose(answer, pd.read_pickle(folder / "api.pickle"), rtol=1e-9)


def rows(name: str = "", size: str = "") -> Iterator[Row]:
    for job in [JOBS[name]] if name else JOBS.values():
        done: dict[int, Row] = {}
        for rows in [int(size)] if size else SIZES:
            with tempfile.TemporaryDirectory() as place:
                settings = job.write(folder := Path(place), rows)
                command, api = through_command(job.feature, folder), through_api(job.feature, folder)
                app = through_app(job.feature, folder, settings)
                require_agreement(job.feature, folder)
            work, budget = f"{job.title}: {rows:,} rows", job.budgets.get(rows)
            done[rows] = Row(work, api, command=command, app=app, budget=budget, tenth=done.get(rows // 10))
            yield done[rows]
