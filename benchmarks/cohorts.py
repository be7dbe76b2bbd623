"""Simulated cohorts for the benchmarks."""

import numpy as np
import pandas as pd

SURVIVAL = ["--event", "death", "--time", "years", "--time-unit", "years", "--horizon", "5", "--id", "id"]


def survival_cohort(rows: int, seed: int = 0, hazard: float = 0.06, extra_columns: int = 0) -> pd.DataFrame:
    """`risk` is the true 5-year risk of `death`, and of `died_5y`."""
    random = np.random.default_rng(seed)
    age, marker, male = (
        random.normal(70, 9, rows).round(1),
        random.normal(size=rows).round(3),
        random.random(rows) < 0.5,
    )
    rate = hazard * np.exp(0.06 * (age - 70) + 0.5 * marker + 0.3 * male)
    death, censoring = random.exponential(1 / rate), random.exponential(12, rows)
    extra = {
        f"x{number}": random.normal(size=rows).round(2)
        if number % 5 == 0
        else (random.random(rows) < 0.1).astype("int8")
        for number in range(extra_columns)
    }
    return pd.DataFrame(
        {
            "id": np.arange(rows) + seed * rows,
            "age": age,
            "marker": marker,
            "sex": pd.Categorical.from_codes(male.astype(int), ["F", "M"]),
            "region": pd.Categorical.from_codes(random.integers(0, 5, rows), list("ABCDE")),
            "insurer": pd.Categorical.from_codes(random.integers(0, 3, rows), ["public", "private", "none"]),
            "years": np.minimum(death, censoring).round(5),
            "death": (death <= censoring).astype(int),
            "died_5y": (death <= 5).astype(int),
            "risk": np.clip(-np.expm1(-5 * rate), 1e-8, 1 - 1e-8).round(8),
            **extra,
        }
    )


def formula(hazard: float = 0.06) -> dict[str, object]:
    """The model behind `survival_cohort`."""
    return {
        "format": 1,
        "name": "truth",
        "link": "cox",
        "inputs": {"age": {}, "marker": {}, "sex": {"type": "category", "levels": ["F", "M"]}},
        "linear_predictor": '0.06*(age - 70) + 0.5*marker + 0.3*(sex == "M")',
        "time_unit": "years",
        "baseline_survival": {year: float(np.exp(-hazard * year)) for year in range(1, 6)},
    }


def with_ties(cohort: pd.DataFrame) -> pd.DataFrame:
    """Follow-up in whole years, and risks in whole percentages."""
    return cohort.assign(years=np.ceil(cohort.years), risk=cohort.risk.round(2).clip(0.01, 0.99))


def with_gaps(cohort: pd.DataFrame) -> pd.DataFrame:
    return cohort.assign(marker=cohort.marker.mask(cohort.id % 7 == 0))


def visits(rows: int, each: int = 4) -> pd.DataFrame:
    """A row for each of a patient's visits, at which `marker` is measured again."""
    patients = survival_cohort(rows // each)
    table = patients.loc[patients.index.repeat(each)].reset_index(drop=True)
    drift = np.random.default_rng(1).normal(0, 0.3, rows)
    return table.assign(
        visit=(np.minimum(table.years, each) * (table.index % each) / each).round(6),
        marker=(table.marker + drift).round(3),
    )
