"""What the committee waits for, in a store that has seen years of use."""

import copy
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Cost, Row, measured

import cohortlens
from cohortlens.core.governance.inventory import standings
from cohortlens.core.governance.verification import verify_store
from cohortlens.core.report.report import Report
from cohortlens.core.store import audit
from cohortlens.core.store.database import store_at, transaction
from cohortlens.core.store.runs import save_run

MODELS, RUNS, EXPORTS = 20, 100, 2000


def rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    risk = random.uniform(size=1000)
    frame = pd.DataFrame({"risk": risk, "died": random.binomial(1, risk)})
    first = cohortlens.validate(frame, event="died", risks=["risk"], bootstrap=0)
    with tempfile.TemporaryDirectory() as place, store_at(Path(place)):
        for number in range(RUNS):
            report = Report(copy.deepcopy(first.results), first.cohort)
            report.results.study = first.results.study.model_copy(update={"model_name": f"Model {number % MODELS}"})
            report.files, report.document = first.files, first.document
            save_run(report)
        with transaction():
            for _ in range(EXPORTS):
                audit.record("export", "report.pdf")
        yield Row(f"Dashboard of {MODELS} models and {RUNS} runs", measured(standings, 3)[1], budget=Cost(0.5))
        yield Row("One entry in the audit log", measured(lambda: audit.record("export", "report.pdf"), 3)[1])
        yield Row(f"Verify {RUNS} runs and {audit.head()[0]:,} log entries", measured(verify_store)[1])
