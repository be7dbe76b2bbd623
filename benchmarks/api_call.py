"""One feature through the Python API, from a DataFrame to its table, in a new interpreter. Prints the seconds."""

import json
import sys
from pathlib import Path

import pandas as pd
from harness import timed

import cohortlens


def call(feature: str, frame: pd.DataFrame, settings: dict[str, object], model: Path) -> pd.Series | None:
    match feature:
        case "check":
            cohortlens.check(frame, **settings)
        case "explain":
            cohortlens.explain(frame, model)
        case "predict":
            return cohortlens.predict(frame, model, horizons=["5y"]).table.risk
        case _:
            return getattr(cohortlens, feature)(frame, **settings).values.estimate
    return None


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    given = pd.read_csv(folder / "cohort.csv", engine="pyarrow"), json.loads((folder / "study.json").read_text())
    answer, seconds = timed(lambda: call(sys.argv[1], *given, folder / "model.json"))
    if answer is not None:
        answer.to_pickle(folder / "api.pickle")
    print(seconds)
