import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter
from sklearn.tree import DecisionTreeClassifier
from sksurv import datasets
from sksurv.ensemble import RandomSurvivalForest
from sksurv.metrics import integrated_brier_score
from sksurv.util import Surv

from cohortlens.models.training.learners.forest import grow_forest
from cohortlens.models.training.learners.trees import fit_forest
from cohortlens.models.training.sample import Sample
from cohortlens.models.training.splits import folds_of
from cohortlens.validation.outcome import Outcome


def test_a_leaf_holds_the_kaplan_meier_curve():
    random = np.random.default_rng(1)
    time, event, times = random.integers(1, 40, 300) / 2, random.random(300) < 0.6, np.array([2.25, 7, 15])
    (tree,) = grow_forest(np.zeros((300, 1)), Outcome.of(event, time), times, trees=1, bootstrap=False)
    assert tree.risk[0] == pytest.approx(1 - KaplanMeierFitter().fit(time, event).predict(times).to_numpy())


@given(st.integers(0, 10_000))
def test_a_binary_split_is_scikit_learns_gini_split(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(120, 3))
    event = random.random(120) < 1 / (1 + np.exp(-2 * x[:, seed % 3]))
    (ours,) = grow_forest(x, Outcome.of(event), np.zeros(1), trees=1, tried=3, leaf=10, depth=1, bootstrap=False)
    theirs = DecisionTreeClassifier(max_depth=1, min_samples_leaf=10).fit(x, event).tree_
    fall = theirs.impurity * theirs.n_node_samples @ [1, -1, -1]
    assert 2 * ours.gain.sum() == pytest.approx(fall)
    left = x[:, ours.feature[0]].astype(np.float32) <= ours.threshold[0]
    assert ours.risk[:, 0] == pytest.approx([event[left].mean(), event[~left].mean()])


@pytest.mark.parametrize("load", [datasets.load_gbsg2, datasets.load_whas500, datasets.load_flchain])
def test_it_predicts_as_well_as_scikit_survivals_forest(load):
    patients, y = load()
    x = pd.get_dummies(patients.drop(columns="chapter", errors="ignore"), drop_first=True).astype(float)
    rows = np.random.default_rng(0).permutation(len(x))[:1500]
    x, (event, time) = x.fillna(x.median()).to_numpy()[rows], (y[name][rows] for name in y.dtype.names)
    times = np.quantile(time[event], np.linspace(0.1, 0.8, 8))
    whole = Sample(x, np.arange(x.shape[1]), {}, Outcome.of(event, time), times, times[-1])
    ours, theirs = np.empty((2, len(x), len(times)))
    for learn, held in folds_of(whole.outcome, 3, 0):
        forest = fit_forest(whole.take(learn), {"trees": 100, "leaf": 15, "tried_power": 0.5}, 0).estimator
        ours[held] = forest.risk(x[held], times)
        peer = RandomSurvivalForest(100, min_samples_leaf=15, random_state=0)
        curves = peer.fit(x[learn], Surv.from_arrays(event[learn], time[learn])).predict_survival_function(
            x[held], True
        )
        theirs[held] = 1 - curves[:, np.searchsorted(peer.unique_times_, times, side="right") - 1]
    concordance = whole.scores([ours[:, -1], theirs[:, -1]])
    y = Surv.from_arrays(event, time)
    brier = [integrated_brier_score(y, y, 1 - risks, times) for risks in (ours, theirs)]
    assert concordance[0] == pytest.approx(concordance[1], abs=0.01)
    assert brier[0] == pytest.approx(brier[1], abs=0.005)
