"""Imputers, apart from any study."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import NelsonAalenFitter
from pydantic import ValidationError

from cohortlens.data.errors import InputError
from cohortlens.data.imputation.convergence import is_drifting, scale_reduction
from cohortlens.data.imputation.imputer import Imputer, fit_imputer
from cohortlens.data.imputation.multiple import impute_many
from cohortlens.data.imputation.outcomes import outcome_predictors
from cohortlens.validation.outcome import Outcome


def related(rows, seed=0, share=0.25):
    random = np.random.default_rng(seed)
    z = random.normal(size=rows)
    noisy = [z + 0.5 * random.normal(size=rows) for _ in range(3)]
    stage = pd.cut(noisy[2], [-9, -0.5, 0.5, 9], labels=["I", "II", "III"])
    whole = pd.DataFrame({"z": z, "lab": np.exp(noisy[0] / 2), "flag": (noisy[1] > 0) * 1.0, "stage": stage})
    gone = random.random(whole.shape) < share
    gone[:, 0] = False
    return whole, whole.mask(gone)


@pytest.mark.parametrize("learner", ["regression", "cart", "forest"])
def test_draws_keep_distributions_and_associations(learner):
    whole, gappy = related(4000)
    drawn = impute_many(gappy, 2, learner=learner, sweeps=2)
    filled = pd.DataFrame({name: drawn.fill(gappy[name], 0) for name in gappy})
    for name in ("lab", "flag", "stage"):
        gaps = gappy[name].isna()
        true, imputed = (f[name].cat.codes if name == "stage" else f[name] for f in (whole, filled))
        assert set(filled[name]) <= set(gappy[name].dropna())
        assert imputed[gaps].std() == pytest.approx(true[gaps].std(), rel=0.1)
        assert imputed[gaps].corr(whole.z[gaps]) == pytest.approx(true[gaps].corr(whole.z[gaps]), abs=0.06)
    assert (drawn.imputed["lab"][0] != drawn.imputed["lab"][1]).mean() > 0.8
    assert (impute_many(gappy, 1, learner=learner, sweeps=2).imputed["lab"][0] == drawn.imputed["lab"][0]).all()


@pytest.mark.parametrize("method", ["regression", "cart", "forest"])
def test_a_fitted_imputer_beats_the_median_on_new_rows_one_at_a_time(method):
    imputer, (whole, gappy) = fit_imputer(related(1500)[1], method), related(500, seed=1)
    gappy.loc[:49, "z"] = np.nan
    filled, median = imputer.apply(gappy), fit_imputer(related(1500)[1]).apply(gappy)
    for name in ("z", "lab"):
        assert ((filled[name] - whole[name]) ** 2).mean() < 0.7 * ((median[name] - whole[name]) ** 2).mean()
    assert (filled.stage != whole.stage).sum() < 0.7 * (median.stage != whole.stage).sum()
    pd.testing.assert_frame_equal(imputer.apply(gappy.iloc[[3]]), filled.iloc[[3]])
    pd.testing.assert_frame_equal(Imputer.model_validate_json(imputer.model_dump_json()).apply(gappy), filled)


def test_median_and_mode():
    frame = pd.DataFrame(
        {"x": [1, 2, 9, np.nan], "code": [3, 3, 7, np.nan], "c": pd.Categorical(["b", "a", "a", None])}
    )
    assert fit_imputer(frame).apply(frame).iloc[3].tolist() == [2, 3, "a"]
    with pytest.raises(InputError, match="'x' has no recorded value"):
        fit_imputer(frame.assign(x=np.nan))


@pytest.mark.parametrize(("array", "value"), [("left", 0), ("right", 10**6), ("predictor", 99)])
def test_a_damaged_imputer_is_refused(array, value):
    content = fit_imputer(related(300)[1], "cart").model_dump()
    content["rules"][1]["trees"][0][array][0] = value
    with pytest.raises(ValidationError):
        Imputer.model_validate(content)


@given(st.data(), st.sampled_from(["regression", "cart"]), st.sampled_from(["binary", "survival", "competing"]))
def test_any_small_table_is_completed_with_its_own_values(data, learner, kind):
    rows = data.draw(st.integers(2, 14))

    def column(values):
        return data.draw(st.lists(st.sampled_from(values), min_size=rows, max_size=rows).filter(any))

    frame = pd.DataFrame({"a": column([None, 1.0, 2.5, -3.0, 1e9]), "b": column([None, 1.0, 2.0])}, dtype=float)
    frame["c"] = pd.Categorical(column([None, "x", "y", "z"]))
    status = np.array(column([0, 1, 2])).clip(0, 2 if kind == "competing" else 1)
    outcome = Outcome.of(status, None if kind == "binary" else column([0.0, 1.0, 2.0]))
    drawn = impute_many(frame, 1, outcome=outcome, learner=learner, sweeps=2)
    for name in frame:
        filled = drawn.fill(frame[name], 0)
        assert set(filled) == set(frame[name].dropna())
        assert filled[frame[name].notna()].tolist() == frame[name].dropna().tolist()
    assert not fit_imputer(frame, learner).apply(frame).isna().any(axis=None)


def test_a_wide_table_keeps_the_predictor_that_matters():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(1000, 80))).add_prefix("x")
    truth = frame.x79 + 0.2 * random.normal(size=1000)
    frame["x0"] = truth.mask(frame.index < 200)
    assert np.corrcoef(impute_many(frame, 1).imputed["x0"][0], truth[:200])[0, 1] > 0.9


def test_the_hazard_is_nelson_aalens():
    """Against lifelines, with tied times."""
    random = np.random.default_rng(0)
    time, event = random.integers(1, 20, 200), random.integers(2, size=200)
    expected = NelsonAalenFitter(nelson_aalen_smoothing=False).fit(time, event).cumulative_hazard_at_times(time)
    assert outcome_predictors(Outcome.of(event, time)) == pytest.approx(np.array([event, expected]), rel=1e-6)


def test_chains_that_have_not_settled_are_noticed():
    random = np.random.default_rng(0)
    settled = random.normal(size=(20, 10))
    assert not is_drifting(settled) and scale_reduction(settled) < 1.1
    assert is_drifting(settled + 0.5 * np.arange(10))
    assert scale_reduction(settled + 2 * random.normal(size=(20, 1))) > 1.5
