"""Reading and checking a long cohort and a wide one, as whole commands."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as csv
from harness import Cost, Row, measured_command


def write_cohort(folder: Path, rows: int, columns: int, inputs: int) -> list[object]:
    """A CSV with ids, dates, categories and gaps, a formula for it, and the options that check the two."""
    random = np.random.default_rng(0)
    table: dict[str, object] = {
        "id": np.char.add("P", np.arange(rows).astype(str)),
        "admitted": np.datetime64("2015-01-01") + random.integers(0, 3000, rows),
    }
    score = np.full(rows, -2.0)
    for place in range(columns - 3):
        values = random.normal(size=rows).round(2)
        score += values / np.sqrt(inputs) * (place < inputs)
        is_category = place >= inputs and place % 5 == 0
        gaps = random.random(rows) < 0.02 * (place >= inputs)
        table[f"x{place}"] = pa.array(np.where(values > 0, "yes", "no") if is_category else values, mask=gaps)
    table["event"] = 1 * (random.logistic(size=rows) < score)
    csv.write_csv(pa.table(table), folder / "cohort.csv")
    formula = {
        "format": 1,
        "name": "model",
        "link": "logistic",
        "inputs": {f"x{place}": {"type": "number"} for place in range(inputs)},
        "linear_predictor": "-2 + " + " + ".join(f"{1 / np.sqrt(inputs):.4f}*x{place}" for place in range(inputs)),
    }
    (folder / "model.json").write_text(json.dumps(formula))
    return [folder / "cohort.csv", "--id", "id", "--event", "event", "--model", folder / "model.json"]


def rows() -> Iterator[Row]:
    for size, columns, inputs, budget in ((1_000_000, 50, 12, Cost(20)), (5_000, 2_000, 500, None)):
        with tempfile.TemporaryDirectory() as folder:
            cost = measured_command("check", *write_cohort(Path(folder), size, columns, inputs))
        work = f"Check {size:,} rows by {columns:,} columns, {inputs} of them inputs"
        yield Row(work, command=cost, budget=budget)
