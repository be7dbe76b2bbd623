"""A national cohort: 4 million rows by 125 columns, from CSV to PDF."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.csv as csv
from cohorts import SURVIVAL, formula, survival_cohort
from harness import Cost, Row, measured_command

PARTS, PART_ROWS = 16, 250_000


def write_cohort(path: Path) -> None:
    with path.open("wb") as file:
        for part in range(PARTS):
            table = pa.Table.from_pandas(survival_cohort(PART_ROWS, seed=part, extra_columns=115))
            csv.write_csv(table, file, csv.WriteOptions(include_header=part == 0))


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        write_cohort(cohort := Path(folder, "cohort.csv"))
        (model := Path(folder, "model.json")).write_text(json.dumps(formula()))
        options = ["--model", model, "--subgroup", "sex", "--subgroup", "region", "--out", Path(folder, "out")]
        cost = measured_command("validate", cohort, *SURVIVAL, *options)
    yield Row("Validate 4,000,000 rows by 125 columns", command=cost, budget=Cost(180, 4000))
