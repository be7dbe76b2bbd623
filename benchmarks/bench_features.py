"""Each further feature as a command, at three sizes, to show how its time grows with the rows."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cohorts import SURVIVAL, formula, survival_cohort
from harness import Row, timed_command


def jobs(folder: Path) -> dict[str, list[object]]:
    cohort, model, out = folder / "cohort.csv", ["--model", folder / "model.json"], ["--out", folder / "out"]
    validate = ["validate", cohort, *SURVIVAL, *model, *out]
    return {
        "explain": ["explain", cohort, *model, *out],
        "validate with imputation": ["validate", folder / "gaps.csv", *validate[2:]],
        "validate with sites, tiers and a comparator": [
            *validate,
            *("--site", "region", "--tier-cutoff", "0.3", "--comparator", "age"),
        ],
        "validate with updating and assumptions": [*validate, "--update", "auto", "--assumptions"],
    }


def rows() -> Iterator[Row]:
    for size in (1_000, 100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as name:
            folder, cohort = Path(name), survival_cohort(size).drop(columns=["died_5y", "risk"])
            cohort.to_csv(folder / "cohort.csv", index=False)
            cohort.assign(marker=cohort.marker.mask(cohort.id % 7 == 0)).to_csv(folder / "gaps.csv", index=False)
            (folder / "model.json").write_text(json.dumps(formula()))
            for work, command in jobs(folder).items():
                seconds, megabytes = timed_command(*command)
                yield Row(f"CSV to PDF: {work}, {size:,} rows", seconds, megabytes=megabytes)
