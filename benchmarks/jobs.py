"""Every feature that works on a cohort, each on awkward input, described once for all three interfaces."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as csv
from cohorts import formula, survival_cohort, visits, with_gaps, with_ties
from harness import Cost

Feature = Literal["validate", "check", "predict", "explain", "dynamic", "develop"]
OUTCOME = {"id": "id", "event": "death", "time": "years", "time_unit": "years", "horizons": ["5"]}


@dataclass(frozen=True)
class Job:
    """`hazard` is that of the cohort, and so of the formula. `budgets` are by the number of rows."""

    title: str
    feature: Feature
    cohort: Callable[[int], pd.DataFrame]
    settings: dict[str, Any] = field(default_factory=dict)
    hazard: float = 0.06
    budgets: dict[int, Cost] = field(default_factory=dict)

    def write(self, folder: Path, rows: int) -> dict[str, Any]:
        """Write cohort.csv, model.json and study.json, and give the study's settings."""
        cohort, model = self.cohort(rows).drop(columns="died_5y"), folder / "model.json"
        model.write_text(json.dumps(formula(self.hazard)))
        usual = {} if self.feature == "develop" else {"models": [{"kind": "model", "source": str(model)}]}
        settings = OUTCOME | usual | self.settings
        if "models" not in self.settings:
            cohort = cohort.drop(columns="risk")
        csv.write_csv(pa.Table.from_pandas(cohort, preserve_index=False), folder / "cohort.csv")
        (folder / "study.json").write_text(json.dumps(settings))
        return settings


def _dated(rows: int) -> pd.DataFrame:
    days = np.datetime64("2015-01-01") + np.random.default_rng(2).integers(0, 3 * 365, rows)
    return survival_cohort(rows).assign(admitted=np.datetime_as_string(days))


JOBS = {
    "validate": Job(
        "Validate, 3 subgroup columns",
        "validate",
        survival_cohort,
        {"subgroups": ["sex", "region", "insurer"]},
        budgets={100_000: Cost(45)},
    ),
    "subgroups": Job(
        "Validate, 50 subgroups, heavy ties",
        "validate",
        lambda rows: with_ties(survival_cohort(rows)).assign(ward=[f"W{row % 50}" for row in range(rows)]),
        {"models": [{"kind": "risk", "source": "risk"}], "subgroups": ["ward"]},
    ),
    "wide": Job("Validate, 500 columns", "validate", lambda rows: survival_cohort(rows, extra_columns=492)),
    "imputation": Job(
        "Imputation, rare events", "validate", lambda rows: with_gaps(survival_cohort(rows, hazard=0.002)), hazard=0.002
    ),
    "sites": Job(
        "Sites, tiers and a comparator, 4 rows to a patient",
        "validate",
        visits,
        {"repeated_rows": "all", "site": "region", "tier_cutoffs": [0.3], "comparator": ["age"]},
    ),
    "updating": Job(
        "Updating, assumptions and sample size, heavy ties",
        "validate",
        lambda rows: with_ties(survival_cohort(rows)),
        {"update": "auto", "assumptions": True, "sample_size": True, "censoring_covariates": ["age"]},
    ),
    "committee": Job(
        "Criteria and monitoring by quarter",
        "validate",
        _dated,
        {"criteria": [{"metric": "auc", "minimum": 0.7}], "monitor_by": "admitted", "period": "quarter"},
    ),
    "check": Job("Check, with gaps", "check", lambda rows: with_gaps(survival_cohort(rows))),
    "predict": Job("Predict", "predict", survival_cohort),
    "explain": Job("Explain", "explain", survival_cohort),
    "dynamic": Job(
        "Dynamic risk, 4 rows to a patient",
        "dynamic",
        visits,
        {
            "measured_at": "visit",
            "censored_value": "0",
            "horizons": ["2"],
            "landmarks": ["0", "1", "2", "3"],
            "thresholds": [0.2],
        },
    ),
    "develop": Job("Develop penalised-survival", "develop", survival_cohort, {"recipe": "penalised-survival"}),
}
