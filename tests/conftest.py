import json
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from cohortlens.core.cli.main import main

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Every test has an empty store of its own."""
    monkeypatch.setenv("COHORTLENS_HOME", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """AppTest leaves its script as `__main__`, which a process spawned by a later test would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def simulate():
    """A cohort whose `risk` is the true 5-year risk of `death`, and of `died_5y`."""

    def cohort(rows=600, seed=0, mean_follow_up=12):
        random = np.random.default_rng(seed)
        age, sex = random.normal(70, 8, rows).round(1), random.choice(["F", "M"], rows)
        hazard = 0.08 * np.exp(0.08 * (age - 70) + 0.4 * (sex == "M"))
        death, censoring = random.exponential(1 / hazard), random.exponential(mean_follow_up, rows)
        return pd.DataFrame(
            {
                "id": [f"P{number:06d}" for number in range(rows)],
                "age": age,
                "sex": sex,
                "years": np.minimum(death, censoring),
                "death": (death <= censoring).astype(int),
                "died_5y": (death <= 5).astype(int),
                "risk": 1 - np.exp(-5 * hazard),
            }
        )

    return cohort


@pytest.fixture
def cohort_file(simulate, tmp_path):
    simulate().to_csv(tmp_path / "cohort.csv", index=False)
    return tmp_path / "cohort.csv"


@pytest.fixture
def formula_file(tmp_path):
    """The model behind `simulate`."""
    formula = {
        "format": 1,
        "name": "truth",
        "link": "cox",
        "inputs": {"age": {"type": "number"}, "sex": {"type": "category", "levels": ["F", "M"]}},
        "linear_predictor": '0.08*(age - 70) + 0.4*(sex == "M")',
        "time_unit": "years",
        "baseline_survival": {years: float(np.exp(-0.08 * years)) for years in (1, 3, 5)},
    }
    (tmp_path / "truth.json").write_text(json.dumps(formula))
    return tmp_path / "truth.json"


@pytest.fixture
def cli(capsys):
    """Runs a command and gives its exit status and everything it printed."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return stopped.value.code, printed.out + printed.err

    return run
