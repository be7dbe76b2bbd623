"""SurvSHAP(t) and permutation importance beside the fastest peers that compute the same numbers.

The size is that of the dynamic-risk study that needed five hours: 828 rows, here with 100 background rows and 50
times. Our times start from the fitted scikit-survival estimator, so they include its conversion.
"""

import importlib.util
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import Cost, Peer, Row, measured, timed

from cohortlens.data.durations import Duration
from cohortlens.models.explanation.survshap import survshap
from cohortlens.models.importance import REPEATS, permutation_importance
from cohortlens.models.importing.fitted import as_model
from cohortlens.validation.outcome import Outcome

ROWS, BACKGROUND, TIMES, TRAINING_ROWS = 828, 100, 50, 1656
PEER_ROWS = 2


def _cohort(variables: int) -> tuple[pd.DataFrame, Any, pd.DataFrame, Any, np.ndarray]:
    """Training inputs and outcome, test inputs and outcome, and times."""
    from sksurv.util import Surv

    random, size = np.random.default_rng(0), TRAINING_ROWS + ROWS
    X = pd.DataFrame(random.normal(size=(size, variables)).astype(np.float32).astype(float)).add_prefix("x")
    event = random.exponential(60 * np.exp(-X.to_numpy()[:, :10] @ np.linspace(0.6, 0.05, 10)))
    censoring = random.uniform(1, 200, size)
    y = Surv.from_arrays(event <= censoring, np.minimum(event, censoring))
    return X[ROWS:], y[ROWS:], X[:ROWS], y[:ROWS], np.linspace(2, 100, TIMES)


def _columns(estimator: Any, times: np.ndarray) -> np.ndarray:
    return np.searchsorted(estimator.unique_times_, times, side="right") - 1


def _shap_explainer(forest: Any, background: pd.DataFrame, times: np.ndarray) -> Any:
    """The forest with survival at the wanted times as its outputs, which is the least work that shap can be given."""
    import shap

    trees = [
        {
            "children_left": tree.children_left,
            "children_right": tree.children_right,
            "children_default": tree.children_left,
            "features": tree.feature,
            "thresholds": tree.threshold,
            "values": tree.value[:, _columns(forest, times), 1] / len(forest.estimators_),
            "node_sample_weight": tree.weighted_n_node_samples,
        }
        for tree in (member.tree_ for member in forest.estimators_)
    ]
    return shap.TreeExplainer({"trees": trees}, background.to_numpy(), feature_perturbation="interventional")


def _forest_rows(title: str, variables: int, leaf: int, target: float) -> Iterator[Row]:
    from sksurv.ensemble import RandomSurvivalForest

    train, y, X, _, times = _cohort(variables)
    forest = RandomSurvivalForest(100, min_samples_leaf=leaf, random_state=0, n_jobs=-1).fit(train, y)
    background = train[:BACKGROUND]
    ours, cost = measured(lambda: survshap(forest, X, background=background, times=times), repeats=3)
    explainer = _shap_explainer(forest, background, times)
    theirs, peer = timed(lambda: explainer.shap_values(X[:PEER_ROWS].to_numpy(), check_additivity=False))
    # shap holds leaf values in 32 bits. The tests hold ours to 1e-9 against enumeration.
    assert np.abs(ours.values[:PEER_ROWS] - theirs).max() < 1e-6
    assert np.abs(ours.values.sum(axis=1) + ours.baseline - _survival(forest, X, times)).max() < 1e-9
    yield Row(f"Exact SurvSHAP(t), {title}", cost, Peer("shap", peer * ROWS / PEER_ROWS, True, target))
    if target == 400 and importlib.util.find_spec("survshap"):
        yield _survshap_row(forest, train, y, X, times, cost)


def _survshap_row(forest: Any, train: pd.DataFrame, y: Any, X: pd.DataFrame, times: np.ndarray, cost: Cost) -> Row:
    """One row against a tenth of the background, by its default method, which predicts for every mixture."""
    few = BACKGROUND // 10
    package: Any = importlib.import_module("survshap")
    explainer = package.SurvivalModelExplainer(forest, train[:few], y[:few])
    theirs = package.PredictSurvSHAP()
    _, peer = timed(lambda: theirs.fit(explainer, X[:1], timestamps=times))
    ours = survshap(forest, X[:1], background=train[:few], times=times)
    assert np.abs(ours.values[0] - theirs.result.iloc[:, -TIMES:].to_numpy(dtype=float)).max() < 1e-4
    return Row("Exact SurvSHAP(t), forest, 10 variables", cost, Peer("survshap", peer * ROWS * 10, True))


def _survival(estimator: Any, X: pd.DataFrame, times: np.ndarray) -> np.ndarray:
    return estimator.predict_survival_function(X, return_array=True)[:, _columns(estimator, times)]


def _enumerated(own: np.ndarray, others: np.ndarray, hazard: np.ndarray) -> np.ndarray:
    """Cox values for one row from every coalition, in NumPy."""
    width = len(own)
    kept = np.arange(2**width)[:, None] >> np.arange(width) & 1
    worth = np.exp(-np.exp((kept @ own)[:, None] + (1 - kept) @ others.T)[:, :, None] * hazard).mean(axis=1)
    by_size = np.array([1 / (width * math.comb(width - 1, size)) for size in range(width)])
    return ((2 * kept.T - 1) * by_size[kept.sum(axis=1) - kept.T]) @ worth


def _cox_rows() -> Iterator[Row]:
    from sksurv.linear_model import CoxPHSurvivalAnalysis

    train, y, X, _, times = _cohort(10)
    cox, background, some = CoxPHSurvivalAnalysis().fit(train, y), train[:BACKGROUND], 20
    ours, cost = measured(lambda: survshap(cox, X, background=background, times=times), repeats=3)
    others, hazard = background.to_numpy() * cox.coef_, cox.cum_baseline_hazard_(times)
    theirs, peer = timed(lambda: [_enumerated(own, others, hazard) for own in X[:some].to_numpy() * cox.coef_])
    assert np.abs(ours.values[:some] - np.array(theirs)).max() < 1e-6
    yield Row("Exact SurvSHAP(t), Cox, 10 variables", cost, Peer("NumPy enumeration", peer * ROWS / some, True, 20))


def _importance_rows() -> Iterator[Row]:
    """Follow-up in whole days leaves the peer far fewer times to predict at."""
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.linear_model import CoxPHSurvivalAnalysis

    train, y, X, outcome, times = _cohort(10)
    for ties in ("", ", whole days"):
        if ties:
            # The peer weighs an event after the day's losses, unlike R. Events come earlier in the day, so both agree.
            y["time"], outcome["time"] = np.ceil(y["time"]), np.ceil(outcome["time"]) - outcome["event"] / 4
        forest = RandomSurvivalForest(100, min_samples_leaf=15, random_state=0, n_jobs=-1).fit(train, y)
        yield _importance_row(f"forest{ties}", forest, X, outcome, times + 0.5, 10)
        yield _importance_row(f"Cox{ties}", CoxPHSurvivalAnalysis().fit(train, y), X, outcome, times + 0.5, 50)


def _importance_row(title: str, estimator: Any, X: pd.DataFrame, y: Any, times: np.ndarray, target: float) -> Row:
    """Brier score and AUC at every time. The peer shuffles one input, and gives no limits."""
    from sksurv.metrics import brier_score, cumulative_dynamic_auc

    outcome = Outcome.of(y["event"], y["time"])
    predict = partial(as_model(estimator).risk, times=[Duration(time, "days") for time in times])
    ours, cost = measured(
        lambda: permutation_importance(predict, X, outcome, times.tolist(), is_risk=[True] * TIMES, seed=0), repeats=3
    )

    def losses(frame: pd.DataFrame) -> np.ndarray:
        survival = _survival(estimator, frame, times)
        return np.array(
            [brier_score(y, y, survival, times)[1], -cumulative_dynamic_auc(y, y, 1 - survival, times, tied_tol=0)[0]]
        )

    random, intact = np.random.default_rng([0, 0]), losses(X)
    theirs, peer = timed(lambda: [losses(X.assign(x0=random.permutation(X["x0"]))) for _ in range(REPEATS)])
    found = np.array([[item.brier_rise.value, item.auc_fall.value] for item in ours[:TIMES]]).T
    assert np.abs(found - (np.mean(theirs, axis=0) - intact)).max() < 1e-6
    return Row(
        f"Permutation importance, 50 times, {title}", cost, Peer("scikit-survival", peer * X.shape[1], True, target)
    )


def rows() -> Iterator[Row]:
    yield from _forest_rows("forest, 10 variables", 10, 15, 400)
    yield from _forest_rows("forest, 30 variables", 30, 15, 150)
    yield from _forest_rows("deep forest, 10 variables", 10, 3, 150)
    yield from _cox_rows()
    yield from _importance_rows()
