"""Converted models against the predictions of the libraries that fitted them."""

import lifelines
import lightgbm
import numpy as np
import pandas as pd
import pytest
import skops.io
import xgboost
from scipy import stats
from sklearn import ensemble, preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sksurv import ensemble as survival_ensemble
from sksurv.datasets import load_gbsg2
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.metrics import as_concordance_index_ipcw_scorer
from sksurv.preprocessing import OneHotEncoder as SurvivalEncoder

from cohortlens.data.durations import Duration
from cohortlens.data.errors import InputError
from cohortlens.data.reading import cohort_from_frame
from cohortlens.models.importing.fitted import as_model
from cohortlens.models.importing.worker import open_fitted
from cohortlens.models.loading import load_model, write_model

X, Y = (part[:300] for part in load_gbsg2())
X = X.assign(**{name: X[name].cat.as_unordered() for name in X.select_dtypes("category")})
EVENT = Y["cens"].astype(int)
NUMBERS, CATEGORIES = list(X.select_dtypes("number")), list(X.select_dtypes("category"))
GAPS = X.mask(np.random.default_rng(1).random(X.shape) < 0.1)
TEXT_GAPS = GAPS.astype(dict.fromkeys(CATEGORIES, object))
DAYS = [365, 1000.5, 1826]


def risks(model, frame, days=None):
    """With the columns in another order, since inputs are matched by name."""
    inputs = model.read_inputs(cohort_from_frame(frame[frame.columns[::-1]]))
    return model.risk(inputs, [Duration(day, "days") for day in days]) if days else model.risk(inputs, [None])[:, 0]


def through_files(fitted, folder, **options):
    skops.io.dump(fitted, folder / "fitted.skops")
    return load_model(write_model(as_model(open_fitted("skops", folder / "fitted.skops"), **options), folder))


def prepared(*numeric, encoder=None):
    encoder = encoder or preprocessing.OneHotEncoder(drop="first")
    return make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), CATEGORIES),
        (make_pipeline(SimpleImputer(strategy="median", add_indicator=True), *numeric), NUMBERS),
        sparse_threshold=0,
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "steps",
    [
        (prepared(preprocessing.StandardScaler()), LogisticRegression()),
        (
            prepared(preprocessing.MinMaxScaler(), preprocessing.PolynomialFeatures()),
            SelectKBest(),
            LogisticRegression(),
        ),
        (prepared(preprocessing.FunctionTransformer(np.log1p), PCA(3, whiten=True)), LogisticRegression()),
        (prepared(preprocessing.SplineTransformer(include_bias=False)), GridSearchCV(LogisticRegression(), {"C": [1]})),
        (prepared(preprocessing.RobustScaler(), encoder=preprocessing.OrdinalEncoder()), DecisionTreeClassifier()),
        (prepared(encoder=preprocessing.OneHotEncoder(min_frequency=70)), ensemble.RandomForestClassifier(5)),
        (prepared(preprocessing.StandardScaler()), MLPClassifier((5, 3), max_iter=5)),
        (prepared(), LinearDiscriminantAnalysis()),
        (prepared(), CalibratedClassifierCV(ensemble.RandomForestClassifier(5), cv=2)),
        (CalibratedClassifierCV(make_pipeline(prepared(), LogisticRegression()), method="isotonic", cv=2),),
        (prepared(), ensemble.GradientBoostingClassifier(n_estimators=5)),
        (prepared(), ensemble.HistGradientBoostingClassifier(max_iter=5)),
        (prepared(), xgboost.XGBClassifier(n_estimators=5, n_jobs=1)),
        (prepared(), lightgbm.LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1)),
        (
            make_column_transformer((preprocessing.OneHotEncoder(), CATEGORIES), ("passthrough", ["age", "pnodes"])),
            ensemble.ExtraTreesClassifier(5),
        ),
    ],
    ids=lambda steps: type(steps[-1]).__name__,
)
def test_pipelines_predict_as_scikit_learn_does(steps, tmp_path):
    fitted = make_pipeline(*steps).fit(TEXT_GAPS, EVENT)
    assert risks(through_files(fitted, tmp_path), GAPS) == pytest.approx(
        fitted.predict_proba(TEXT_GAPS)[:, 1], abs=1e-6
    )


@pytest.mark.parametrize(
    "estimator",
    [
        CoxPHSurvivalAnalysis(),
        CoxnetSurvivalAnalysis(fit_baseline_model=True, n_alphas=5),
        survival_ensemble.RandomSurvivalForest(5, random_state=0),
        survival_ensemble.ExtraSurvivalTrees(5, random_state=0),
        survival_ensemble.GradientBoostingSurvivalAnalysis(n_estimators=5, dropout_rate=0.2, random_state=0),
        survival_ensemble.ComponentwiseGradientBoostingSurvivalAnalysis(n_estimators=5),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_survival_models_predict_as_scikit_survival_does(estimator, tmp_path):
    fitted = make_pipeline(prepared(preprocessing.StandardScaler()), estimator).fit(TEXT_GAPS, Y)
    model = through_files(fitted, tmp_path)
    expected = np.array([1 - curve(DAYS) for curve in fitted.predict_survival_function(TEXT_GAPS)])
    assert risks(model, GAPS, DAYS) == pytest.approx(expected, abs=1e-9)
    assert model.lacks_time_unit and not model.covers(Duration(Y["time"].max() + 10, "days"))


def test_scikit_survivals_own_encoder_converts_in_memory():
    fitted = make_pipeline(SurvivalEncoder(), CoxPHSurvivalAnalysis()).fit(X, Y)
    model = as_model(fitted, X, time_unit="days")
    inputs = model.read_inputs(cohort_from_frame(X))
    assert sum(model.terms(inputs).values()) == pytest.approx(fitted.predict(X))
    assert model.inputs["age"].default == X["age"].median()
    assert np.isnan(risks(model, GAPS, [365])[:, 0]).tolist() == GAPS.isna().any(axis=1).tolist()


@pytest.mark.parametrize(
    "settings", [{}, {"booster": "dart", "rate_drop": 0.3}, {"tree_method": "exact", "gamma": 3}], ids=str
)
@pytest.mark.parametrize("ending", ["json", "ubj"])
def test_xgboost_files(settings, ending, tmp_path):
    frame = GAPS[NUMBERS] if "gamma" in settings else GAPS
    data = xgboost.DMatrix(frame, EVENT, enable_categorical=True)
    booster = xgboost.train({"objective": "binary:logistic", "nthread": 1, "max_cat_to_onehot": 1} | settings, data, 30)
    booster.save_model(file := tmp_path / f"model.{ending}")
    assert risks(as_model(open_fitted("xgboost", file)), frame) == pytest.approx(booster.predict(data), abs=1e-6)


def test_xgboost_stopped_early_uses_its_best_iteration(tmp_path):
    fitted = xgboost.XGBClassifier(n_estimators=50, early_stopping_rounds=5, n_jobs=1)
    fitted.fit(X[NUMBERS][:200], EVENT[:200], eval_set=[(X[NUMBERS][200:], EVENT[200:])], verbose=False)
    fitted.save_model(tmp_path / "model.json")
    for model in (as_model(fitted), as_model(open_fitted("xgboost", tmp_path / "model.json"))):
        assert risks(model, X) == pytest.approx(fitted.predict_proba(X[NUMBERS])[:, 1], abs=1e-6)


def test_xgboost_cox_only_ranks():
    fitted = xgboost.XGBRegressor(objective="survival:cox", n_estimators=10, n_jobs=1)
    model = as_model(fitted.fit(X[NUMBERS], np.where(EVENT, 1, -1) * Y["time"]))
    assert not model.gives_risk
    assert np.exp(model.score(X[NUMBERS])) == pytest.approx(fitted.predict(X[NUMBERS]), rel=1e-6)


@pytest.mark.parametrize(
    "settings", [{}, {"sigmoid": 2}, {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.7}], ids=str
)
@pytest.mark.parametrize("training", [X, GAPS], ids=["complete", "gaps"])
def test_lightgbm_files(settings, training, tmp_path):
    settings = {"objective": "binary", "verbose": -1, "num_threads": 1, "min_data_per_group": 5} | settings
    booster = lightgbm.train(settings, lightgbm.Dataset(training, EVENT), 20)
    (file := tmp_path / "model.txt").write_bytes(booster.model_to_string().replace("\n", "\r\n").encode())
    assert risks(as_model(open_fitted("lightgbm", file)), GAPS) == pytest.approx(booster.predict(GAPS), abs=1e-9)


@pytest.mark.parametrize("formula", [None, "age + tgrade * pnodes + np.log(tsize) + I(age**2)"])
@pytest.mark.parametrize("kind", ["CoxPHFitter", "WeibullAFTFitter", "LogNormalAFTFitter", "LogLogisticAFTFitter"])
def test_lifelines_models(kind, formula, tmp_path):
    frame = (X if formula else X[NUMBERS]).assign(time=Y["time"], event=EVENT)
    fitted = getattr(lifelines, kind)(penalizer=0.01).fit(frame, "time", "event", formula=formula)
    days = np.sort(Y["time"])[[50, 150, 250]].tolist()
    expected = 1 - fitted.predict_survival_function(frame, times=days).to_numpy().T
    for unit in ("days", None):
        model = load_model(write_model(as_model(fitted, time_unit=unit), tmp_path))
        assert risks(model, X, days) == pytest.approx(expected, abs=1e-9)
        assert model.lacks_time_unit == (unit is None)


@pytest.mark.parametrize("strata", ["tgrade", ["horTh", "menostat"]], ids=str)
def test_a_stratified_lifelines_model(strata):
    frame = X[[*NUMBERS, *np.atleast_1d(strata).tolist()]].assign(time=Y["time"], event=EVENT)
    fitted = lifelines.CoxPHFitter().fit(frame, "time", "event", strata=strata)
    days = np.sort(Y["time"])[[50, 150, 250]].tolist()
    expected = 1 - fitted.predict_survival_function(frame).loc[days, frame.index].to_numpy().T
    assert risks(as_model(fitted, time_unit="days"), X, days) == pytest.approx(expected, abs=1e-9)


def test_a_lifelines_category_with_a_reference_of_its_own():
    frame = X.assign(time=Y["time"], event=EVENT)
    fitted = lifelines.CoxPHFitter().fit(frame, "time", "event", formula="age + C(tgrade, contr.treatment(base='II'))")
    model = as_model(fitted, time_unit="days")
    assert model.score(model.read_inputs(cohort_from_frame(X))) == pytest.approx(fitted.predict_log_partial_hazard(X))


@pytest.mark.parametrize(
    "steps",
    [
        [preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)],
        [preprocessing.TargetEncoder()],
        [preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), SimpleImputer()],
        [SimpleImputer(strategy="constant", fill_value="unknown"), preprocessing.OneHotEncoder(sparse_output=False)],
    ],
    ids=["one-hot", "target", "ordinal", "constant"],
)
def test_a_gap_that_an_encoder_never_saw_gets_no_prediction(steps):
    """The library would read it as an unknown level, which is not what the trees do with a gap."""
    encoded = make_column_transformer((make_pipeline(*steps), ["tgrade"]), ("passthrough", NUMBERS))
    fitted = make_pipeline(encoded, ensemble.RandomForestClassifier(3)).fit(X.astype({"tgrade": object}), EVENT)
    found, known = risks(as_model(fitted), GAPS), GAPS["tgrade"].notna()
    assert np.isnan(found[~known]).all()
    assert found[known] == pytest.approx(fitted.predict_proba(TEXT_GAPS[known])[:, 1])


def test_gaps_that_were_none_in_training_stay_a_level_of_their_own():
    """Text read from SQL or Parquet has None in its gaps, and SimpleImputer fills only NaN."""
    frame = TEXT_GAPS.assign(**{name: TEXT_GAPS[name].where(GAPS[name].notna(), None) for name in CATEGORIES})
    fitted = make_pipeline(prepared(preprocessing.StandardScaler()), LogisticRegression()).fit(frame, EVENT)
    assert risks(as_model(fitted), GAPS) == pytest.approx(fitted.predict_proba(frame)[:, 1])


def test_a_search_by_one_of_scikit_survivals_measures():
    wrapped = as_concordance_index_ipcw_scorer(CoxPHSurvivalAnalysis(), tau=1000)
    fitted = GridSearchCV(wrapped, {"estimator__alpha": [1.0]}, cv=2).fit(X[NUMBERS], Y)
    assert as_model(fitted).score(X[NUMBERS]) == pytest.approx(fitted.predict(X[NUMBERS]))


def test_the_event_class_is_never_guessed():
    fitted = DecisionTreeClassifier(max_depth=2).fit(X[NUMBERS], np.where(EVENT, "died", "survived"))
    with pytest.raises(InputError, match="Say which is the event"):
        as_model(fitted)
    assert risks(as_model(fitted, event_class="died"), X) == pytest.approx(fitted.predict_proba(X[NUMBERS])[:, 0])


def test_inputs_are_never_matched_by_position():
    fitted = DecisionTreeClassifier(max_depth=3).fit(X[NUMBERS].to_numpy(), EVENT)
    with pytest.raises(InputError, match="does not record the names"):
        as_model(fitted)
    expected = fitted.predict_proba(X[NUMBERS].to_numpy())[:, 1]
    assert risks(as_model(fitted, input_names=NUMBERS), X) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("fitted", "message"),
    [
        (lambda: KNeighborsClassifier().fit(X[NUMBERS], EVENT), "cannot convert a KNeighborsClassifier"),
        (lambda: DecisionTreeClassifier().fit(X[NUMBERS], X["tgrade"]), "other than two classes"),
        (LogisticRegression, "has not been fitted"),
        (lambda: pd.DataFrame(), "cannot convert a DataFrame"),
    ],
)
def test_what_cannot_be_converted_is_named(fitted, message):
    with pytest.raises(InputError, match=message):
        as_model(fitted())


@pytest.mark.filterwarnings("ignore")
def test_a_vote_with_a_random_search_in_it(tmp_path):
    folds = RepeatedStratifiedKFold(n_splits=2, n_repeats=1)
    search = RandomizedSearchCV(
        LogisticRegression(), {"C": stats.loguniform(0.1, 1)}, n_iter=2, cv=folds, scoring="neg_log_loss"
    )
    voters = [("trees", ensemble.RandomForestClassifier(3)), ("none", "drop"), ("linear", search)]
    fitted = ensemble.VotingClassifier(voters, voting="soft", weights=[1, 5, 2]).fit(X[NUMBERS], EVENT)
    model = through_files(fitted, tmp_path)
    assert np.allclose(risks(model, X), fitted.predict_proba(X[NUMBERS])[:, 1], rtol=0, atol=1e-6)
    assert {variable.missing for variable in model.inputs.values()} == {"exclude"}
