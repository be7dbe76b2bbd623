"""National claims: features from 50 million coded events for 4 million people, and a model trained on them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as csv
from harness import Row, measured_command

PARTS, PART_PEOPLE, GROUPS = 16, 250_000, 123
START = np.datetime64("2016-01-01")


def write_claims(folder: Path) -> int:
    """About two conditions a person, each recorded six times. Returns the number of events."""
    codes, total = pa.array([f"C{number:03d}" for number in range(GROUPS)]), 0
    effects = np.random.default_rng(0).exponential(0.25, GROUPS)
    pd.DataFrame({"group": codes, "code": codes}).to_csv(folder / "groups.csv", index=False)
    with (folder / "people.csv").open("wb") as people, (folder / "events.csv").open("wb") as events:
        for part in range(PARTS):
            random, options = np.random.default_rng(part), csv.WriteOptions(include_header=part == 0)
            ids, age = np.arange(PART_PEOPLE) + part * PART_PEOPLE, 62 + random.gamma(2.5, 4.5, PART_PEOPLE)
            owner = np.repeat(np.arange(PART_PEOPLE), random.poisson(2.09, PART_PEOPLE))
            condition = (GROUPS * random.random(len(owner)) ** 2).astype(int)
            harm = np.bincount(owner, effects[condition], PART_PEOPLE)
            onset = np.minimum(1095 + random.exponential(365 / np.exp(-3.3 + 0.07 * (age - 73) + harm)), 9999)
            columns = {
                "id": ids,
                "born": START - (age * 365.25).astype("timedelta64[D]"),
                "sex": random.choice(["F", "M"], PART_PEOPLE),
                "disabled_on": pa.array(START + onset.astype("timedelta64[D]"), mask=onset >= 1827),
            }
            csv.write_csv(pa.table(columns), people, options)
            record = np.repeat(np.arange(len(owner)), random.poisson(6, len(owner)))
            days = START + random.integers(1827, size=len(record)).astype("timedelta64[D]")
            csv.write_csv(
                pa.table({"id": ids[owner[record]], "code": codes.take(condition[record]), "date": days}),
                events,
                options,
            )
            total += len(record)
    return total


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        total = write_claims(folder := Path(name))
        files = ["--events", folder / "events.csv", "--code-groups", folder / "groups.csv", "--out", folder / "out"]
        roles = ["--id", "id", "--event", "disabled_on", "--birth-date", "born"]
        cost = measured_command("develop", folder / "people.csv", "--recipe", "claims-nowcast", *roles, *files)
    yield Row(f"Claims recipe: {PARTS * PART_PEOPLE:,} people, {total / 1e6:.0f} million events", command=cost)
