"""Prediction: a formula for a million rows, and an imported forest against scikit-survival."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Row, timed, timed_command

from cohortlens.data.durations import Duration
from cohortlens.models.importing.fitted import as_model

ROWS = 1_000_000


def rows() -> Iterator[Row]:
    yield _formula()
    yield _forest()


def _formula() -> Row:
    random = np.random.default_rng(0)
    cohort = {
        "id": np.arange(ROWS),
        "size_class": random.choice(["up_to_20", "21_to_50", "over_50"], ROWS),
        "nodes": random.geometric(0.3, ROWS) - 1,
        "grade": random.integers(1, 4, ROWS),
        "pgr": random.exponential(150, ROWS).round(),
    }
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(cohort).to_csv(file := Path(folder, "cohort.csv"), index=False)
        options = ("--model", "rotterdam_pgr", "--horizon", "5y", "--out", Path(folder, "risks.csv"))
        seconds, megabytes = timed_command("predict", file, *options)
    return Row("predict, 1M rows of a formula model, CSV to CSV", seconds, budget=5, megabytes=megabytes)


def _forest() -> Row:
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(6_000, 10))).add_prefix("x")
    days = np.ceil(random.exponential(900 * np.exp(-x["x0"][:1000] - 0.5 * x["x1"][:1000])))
    outcome = Surv.from_arrays(days <= 1826, np.minimum(days, 1826))
    forest = RandomSurvivalForest(100, min_samples_leaf=10, n_jobs=-1, random_state=0).fit(x[:1000], outcome)
    model, new = as_model(forest, time_unit="days"), x[1000:]
    ours, seconds = timed(lambda: model.risk(new, [Duration(365, "days")])[:, 0], 3)
    curves, peer_seconds = timed(lambda: forest.predict_survival_function(new, return_array=True))
    assert np.allclose(ours, 1 - curves[:, np.searchsorted(forest.unique_times_, 365, side="right") - 1], atol=1e-9)
    return Row("Survival forest, 100 trees: risks for 5,000 rows", seconds, "scikit-survival", peer_seconds, False, 10)
