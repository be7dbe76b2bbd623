"""Fifty subgroups with 1,000 resamples, against fairlearn's bootstrap of their sensitivity alone."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from fairlearn.metrics import MetricFrame, true_positive_rate
from harness import Peer, Row, measured, timed

import cohortlens

ROWS, GROUPS, RESAMPLES, PEER_RESAMPLES = 50_000, 50, 1000, 10


def rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    risk = random.beta(1.5, 6, ROWS)
    cohort = pd.DataFrame({"risk": risk, "event": random.random(ROWS) < risk, "ward": random.integers(0, GROUPS, ROWS)})
    options = {"event": "event", "risks": ["risk"], "subgroups": ["ward"], "thresholds": [0.2]}
    cohortlens.validate(cohort[:2000], bootstrap=8, **options)
    values, cost = measured(lambda: cohortlens.validate(cohort, bootstrap=RESAMPLES, **options).values)
    peer, peer_seconds = timed(
        lambda: MetricFrame(
            metrics=true_positive_rate,
            y_true=cohort.event,
            y_pred=cohort.risk >= 0.2,
            sensitive_features=cohort.ward,
            n_boot=PEER_RESAMPLES,
            ci_quantiles=[0.025, 0.975],
        )
    )
    assert np.allclose(values[(values.metric == "sensitivity") & values.group.notna()].estimate, peer.by_group)
    yield Row(
        f"Every measure and gap in {GROUPS} subgroups, {ROWS:,} rows, {RESAMPLES:,} resamples",
        cost,
        Peer("fairlearn, sensitivity only", peer_seconds * RESAMPLES / (PEER_RESAMPLES + 1), extrapolated=True),
    )
