"""Multiple imputation: against scikit-learn's chained equations, and at a million rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Peer, Row, measured, timed

from cohortlens.data.imputation.multiple import impute_many
from cohortlens.validation.outcome import Outcome

INCOMPLETE = ["x0", "x1", "x2"]


def cohort(size: int) -> tuple[pd.DataFrame, Outcome]:
    """Ten correlated inputs, three of them missing for 15% of patients."""
    random = np.random.default_rng(0)
    x = 0.6 * random.normal(size=(size, 1)) + 0.8 * random.normal(size=(size, 10))
    death, censoring = random.exponential(20 * np.exp(-0.15 * x.sum(axis=1))), random.uniform(0, 10, size)
    frame = pd.DataFrame(x).add_prefix("x")
    frame[INCOMPLETE] = frame[INCOMPLETE].mask(random.random((size, 3)) < 0.15)
    return frame, Outcome.of(death < censoring, np.minimum(death, censoring))


def rows() -> Iterator[Row]:
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    frame, outcome = cohort(100_000)
    impute_many(frame.iloc[:500], 1, outcome=outcome.take(np.arange(500)))
    ours, cost = measured(lambda: impute_many(frame, 5, outcome=outcome))
    peer = IterativeImputer(sample_posterior=True, skip_complete=True, random_state=0)
    theirs, once = timed(lambda: peer.fit_transform(frame.assign(event=outcome.status, time=outcome.time)))
    assert (
        abs(np.corrcoef(ours.fill(frame["x0"], 0), frame["x5"])[0, 1] - np.corrcoef(theirs[:, [0, 5]].T)[0, 1]) < 0.01
    )
    work = "5 imputations of 3 of 10 inputs, 10 sweeps"
    yield (tenth := Row(f"{work}, 100,000 rows", cost, Peer("scikit-learn", 5 * once, extrapolated=True)))
    frame, outcome = cohort(1_000_000)
    yield Row(f"{work}, 1,000,000 rows", measured(lambda: impute_many(frame, 5, outcome=outcome))[1], tenth=tenth)
