"""An imported forest's predictions, against scikit-survival's own."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Peer, Row, measured, timed

from cohortlens.data.durations import Duration
from cohortlens.models.importing.fitted import as_model


def rows() -> Iterator[Row]:
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(6_000, 10))).add_prefix("x")
    days = np.ceil(random.exponential(900 * np.exp(-x["x0"][:1000] - 0.5 * x["x1"][:1000])))
    outcome = Surv.from_arrays(days <= 1826, np.minimum(days, 1826))
    forest = RandomSurvivalForest(100, min_samples_leaf=10, n_jobs=-1, random_state=0).fit(x[:1000], outcome)
    model, new = as_model(forest, time_unit="days"), x[1000:]
    ours, cost = measured(lambda: model.risk(new, [Duration(365, "days")])[:, 0], 3)
    curves, peer_seconds = timed(lambda: forest.predict_survival_function(new, return_array=True))
    assert np.allclose(ours, 1 - curves[:, np.searchsorted(forest.unique_times_, 365, side="right") - 1], atol=1e-9)
    yield Row(
        "Survival forest, 100 trees: risks for 5,000 rows", cost, Peer("scikit-survival", peer_seconds, target=10)
    )
