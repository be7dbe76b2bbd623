"""The survival forest and bootstrap refits against scikit-survival, and whole recipes against their budget."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Cost, Peer, Row, measured, measured_command, timed

from cohortlens.data.variables import Variable
from cohortlens.models.training.budget import BUDGETS
from cohortlens.models.training.learners.catalogue import learners
from cohortlens.models.training.sample import Sample
from cohortlens.models.training.selection.ranking import bootstrap_ranks
from cohortlens.validation.outcome import Outcome
from cohortlens.validation.tasks import tasks_run_by

ROWS, PEER_TREES, PEER_ROUNDS, REFITS = 6_000, 20, 3, 10


def simulated(rows: int, columns: int, seed: int = 0) -> Sample:
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    predictor = x[:, :8] @ np.linspace(0.6, 0.15, 8) + 0.3 * x[:, 0] * x[:, 1]
    death, end = random.exponential(6 * np.exp(-predictor)), np.minimum(random.exponential(12, rows), 5)
    outcome, variables = Outcome.of(death <= end, np.minimum(death, end)), {f"v{n}": Variable() for n in range(columns)}
    return Sample(x, np.arange(columns), variables, outcome, np.linspace(0.25, 5, 20), 5.0)


def _engines() -> Iterator[Row]:
    """Both sides on one thread. The peer's forest has its times binned to 100, without which it needs gigabytes."""
    from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
    from sksurv.linear_model import CoxnetSurvivalAnalysis
    from sksurv.util import Surv

    sample, fresh, known = simulated(ROWS, 30), simulated(ROWS, 30, 1), learners(BUDGETS["default"])
    event, time = sample.outcome.status == 1, sample.outcome.time
    grid = np.quantile(time[event], np.linspace(0.01, 1, 100))
    y, binned = Surv.from_arrays(event, time), Surv.from_arrays(event, np.append(grid, 5)[np.searchsorted(grid, time)])
    forest = known["forest"]
    _, cost = measured(lambda: forest.fit(sample, forest.defaults, 0), 3)
    peer, peer_seconds = timed(
        lambda: RandomSurvivalForest(PEER_TREES, min_samples_leaf=15, random_state=0).fit(sample.x, binned)
    )
    same_size = forest.fit(sample, forest.defaults | {"trees": PEER_TREES}, 0).estimator
    ours, theirs = fresh.scores([fresh.risk_from(same_size), peer.predict(fresh.x)])
    assert abs(ours - theirs) < 0.01, (ours, theirs)
    peer_seconds *= 100 / PEER_TREES
    yield Row("Survival forest, 6,000 x 30, 100 trees", cost, Peer("scikit-survival, binned", peer_seconds, True, 50))

    rankers = [known[name] for name in ("elastic-net", "gbm", "forest", "xgboost")]
    bootstrap_ranks(sample, rankers, 1, 0)
    _, cost = measured(lambda: bootstrap_ranks(sample, rankers, REFITS, 0))
    booster = GradientBoostingSurvivalAnalysis(n_estimators=PEER_ROUNDS, max_depth=2)
    peer_seconds += timed(lambda: booster.fit(sample.x, y))[1] * 100 / PEER_ROUNDS
    peer_seconds += timed(lambda: CoxnetSurvivalAnalysis(alphas=[0.005]).fit(sample.x, y))[1]
    peer_seconds += timed(lambda: known["xgboost"].fit(sample, known["xgboost"].defaults, 0))[1]
    work = f"100 refits of four learners, 6,000 x 30 (from {REFITS})"
    yield Row(
        work,
        Cost(cost.seconds * 100 / REFITS, cost.megabytes),
        Peer("scikit-survival and XGBoost", 100 * peer_seconds, True, 60),
    )


def rows() -> Iterator[Row]:
    with tasks_run_by(map):
        engines = list(_engines())
    yield from engines
    sample = simulated(ROWS, 60)
    sample.x[:, 3:23][np.random.default_rng(0).random((ROWS, 20)) < 0.1] = np.nan
    table = pd.DataFrame(sample.x, columns=sample.names).assign(death=sample.outcome.status, years=sample.outcome.time)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(file := Path(folder, "cohort.csv"), index=False)
        outcome = "--event", "death", "--time", "years", "--time-unit", "years", "--horizon", "5y"
        # The slowest of the recipes.
        recipe = "parsimonious-survival"
        cost = measured_command("develop", file, "--recipe", recipe, *outcome, "--out", Path(folder, "out"))
        yield Row(f"Develop {recipe}, 6,000 x 60 with gaps", command=cost, budget=Cost(300))
