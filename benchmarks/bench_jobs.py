"""Whole validations as users wait for them: imports, reading, checks, statistics, charts and typesetting."""

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from cohorts import SURVIVAL, formula, survival_cohort
from harness import Row, timed, timed_command

import cohortlens

GROUPS = ["--subgroup", "sex", "--subgroup", "region", "--subgroup", "insurer"]


def command(work: str, cohort: pd.DataFrame, *options: object, budget: float | None = None) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        cohort.to_csv(path := Path(folder, "cohort.csv"), index=False)
        (model := Path(folder, "model.json")).write_text(json.dumps(formula()))
        chosen = () if "--risk" in options else ("--model", model)
        seconds, megabytes = timed_command("validate", path, *SURVIVAL, *chosen, *options, "--out", Path(folder, "out"))
    return Row(f"CSV to PDF: {work}", seconds, budget=budget, megabytes=megabytes)


def api(size: int) -> Row:
    cohort = survival_cohort(size)
    study = {
        "event": "death",
        "time": "years",
        "time_unit": "years",
        "horizons": [5],
        "subgroups": ["sex", "region", "insurer"],
    }
    _, seconds = timed(lambda: cohortlens.validate(cohort, risks=["risk"], **study).values, 2 if size < 10_000 else 1)
    return Row(f"Python API, estimates only: {size:,} rows, 3 subgroup columns", seconds)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        timed_command("demo", "--out", folder)
        seconds, megabytes = timed_command("demo", "--out", folder)
        yield Row("Demo to PDF", seconds, budget=15, megabytes=megabytes)
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(folder, "compiled"))):
            yield Row(
                ("One-off compilation for the demo"), timed_command("demo", "--out", folder)[0] - seconds, budget=30
            )
    for size in (1_000, 100_000, 1_000_000):
        budget = 45 if size == 100_000 else None
        yield command(f"{size:,} rows, 3 subgroup columns", survival_cohort(size), *GROUPS, budget=budget)
    yield from map(api, (1_000, 100_000, 1_000_000))
    cohort = survival_cohort(100_000)
    tied = cohort.assign(years=np.ceil(cohort.years), risk=cohort.risk.round(2).clip(0.01, 0.99))
    yield command("100,000 rows, heavy ties", tied, "--risk", "risk")
    yield command("100,000 rows, rare events", survival_cohort(100_000, hazard=0.0003), "--risk", "risk")
    yield command("100,000 rows, 50 subgroups", cohort.assign(ward=cohort.id % 50), "--subgroup", "ward")
    yield command("100,000 rows, 500 columns", survival_cohort(100_000, extra_columns=490))
    yield command("100,000 rows, 4 to a patient", cohort.assign(id=cohort.id // 4), "--repeated-rows", "all")
