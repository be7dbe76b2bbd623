"""The archive, and files that are damaged, too large or not what they claim."""

import json
import os
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
import skops.io
import xgboost
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

from cohortlens.data.durations import Duration
from cohortlens.data.errors import InputError
from cohortlens.models import archive
from cohortlens.models.composed import ComposedModel
from cohortlens.models.description import Description
from cohortlens.models.importing.sandbox import Limits, convert_apart
from cohortlens.models.importing.worker import open_fitted
from cohortlens.models.loading import load_model, write_model
from cohortlens.models.parts.combining import Recalibrated, Stack
from cohortlens.models.parts.estimators import Hazards, Linear
from cohortlens.models.parts.steps import Fill
from cohortlens.models.parts.trees import SurvivalForest, Trees
from cohortlens.models.updating import with_baseline

X = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
STUMP = tuple(map(np.array, ([1, -1, -1], [2, -1, -1], [1, 0, 0], [0.5, 0, 0], [True, False, False])))
YEAR = [Duration(1, "years")]


def stacked():
    times = np.array([1.0, 2.0])
    forest = SurvivalForest.of(Trees.joined([STUMP], single=False), times, np.array([[0.9, 0.8], [0.5, 0.4]]))
    cox = Hazards(inner=Linear(coefficients=[1, 0]), times=times, cumulative_hazard=[0.1, 0.3])
    stack = Stack(members=(forest, cox), weights=[0.25, 0.75])
    estimator = Recalibrated(inner=stack, scale="cloglog", intercepts=[np.log(2)], slopes=[1])
    about = Description(name="stack", inputs={"a": {"missing": "model"}, "b": {}}, time_unit="years")
    return ComposedModel(about, [Fill(values=[0, np.nan])], estimator, "a stack")


def test_a_composed_model_survives_its_file(tmp_path):
    model = load_model(file := write_model(stacked(), tmp_path))
    rows = pd.DataFrame({"a": [np.nan, 1, 1], "b": [0.5, 0.6, np.nan]})
    inner = 0.25 * np.array([0.1, 0.5, np.nan]) + 0.75 * (1 - np.exp(-0.1 * np.exp([0, 1, 1])))
    assert model.risk(rows, YEAR)[:, 0] == pytest.approx(1 - (1 - inner) ** 2, nan_ok=True)
    assert model.digest == stacked().digest and not model.covers(Duration(1.5, "years"))
    assert write_model(model, tmp_path, "again").read_bytes() == file.read_bytes()


def test_the_tree_kernel_against_a_plain_walk():
    gaps = X.mask(X.abs() < 0.2).to_numpy()
    fitted = [DecisionTreeClassifier(random_state=0).fit(gaps, np.arange(300) % k == 0).tree_ for k in (2, 3)]
    arrays = [(t.children_left, t.children_right, t.feature, t.threshold, t.missing_go_to_left) for t in fitted]
    trees = Trees.joined(arrays, single=True)
    values = np.random.default_rng(1).normal(size=(trees.leaves, 3))

    def leaf(row, node):
        while trees.left[node] >= 0:
            value = row[trees.feature[node]]
            left = trees.missing_left[node] if np.isnan(value) else value <= trees.threshold[node]
            node = trees.left[node] if left else trees.right[node]
        return trees.leaf[node]

    expected = [sum(values[leaf(row, root)] for root in trees.roots) for row in trees.rounded(gaps)]
    assert trees.total(gaps, values) == pytest.approx(np.array(expected))


def test_a_supplied_baseline_turns_a_ranking_into_risks():
    about = Description(name="ranking", inputs={"a": {}})
    ranking = ComposedModel(about, [], Hazards(inner=Linear(coefficients=[1])), "a Cox model")
    model = with_baseline(ranking, {1: 0.9}, "years")
    assert not ranking.gives_risk and model.risk(X, YEAR)[:, 0] == pytest.approx(1 - 0.9 ** np.exp(X["a"]))
    with pytest.raises(InputError, match="not a Cox model that lacks its baseline"):
        with_baseline(model, {1: 0.8}, "years")


def rewritten(file, change):
    with zipfile.ZipFile(file) as original:
        members = {name: original.read(name) for name in original.namelist()}
    change(members)
    with zipfile.ZipFile(file, "w") as copy:
        for name, content in members.items():
            copy.writestr(name, content)
    return file


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 99), st.integers(0, 99), st.sampled_from([-2, -1, 0, 1, 2, 3, 2**31, 2**32 + 1, 2**62]))
def test_a_damaged_array_is_refused_or_harmless(tmp_path, which, place, value):
    def damage(members):
        names = [name for name, content in members.items() if name.startswith("arrays") and len(content) >= 8]
        content = bytearray(members[name := names[which % len(names)]])
        np.frombuffer(content, "<i8")[place % (len(content) // 8)] = value
        members[name] = bytes(content)

    try:
        risk = load_model(rewritten(write_model(stacked(), tmp_path), damage)).risk(X, YEAR)
    except InputError as error:
        assert "is damaged" in str(error)
    except ValueError as error:
        assert "no baseline at" in str(error)
    else:
        assert not ((risk < 0) | (risk > 1)).any()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"archive": 1', b'"archive": 2', "newer CohortLens"),
        (b'"part": "fill"', b'"part": "os.system"', "kind of part"),
        (b'"<f8"', b'"|O"', "is damaged"),
    ],
)
def test_an_archive_names_only_what_is_known(old, new, message, tmp_path):
    def edit(members):
        members["model.json"] = members["model.json"].replace(old, new)

    with pytest.raises(InputError, match=message):
        load_model(rewritten(write_model(stacked(), tmp_path), edit))


def test_a_cut_or_oversized_archive_is_refused(tmp_path, monkeypatch):
    file = write_model(stacked(), tmp_path)
    (tmp_path / "cut.clmodel").write_bytes(file.read_bytes()[:-40])
    with pytest.raises(InputError, match="is damaged"):
        load_model(tmp_path / "cut.clmodel")
    monkeypatch.setattr(archive, "LARGEST_UNPACKED", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        load_model(file)


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize(("name", "protocol"), [("model.pkl", 0), ("model.skops", 4), ("model.json", 2)])
def test_a_pickle_is_never_opened(name, protocol, tmp_path):
    (tmp_path / name).write_bytes(pickle.dumps(MakesFolder(tmp_path / "ran"), protocol))
    with pytest.raises(InputError, match=r"is a pickle(?s:.*)import joblib, skops.io\nskops.io.dump"):
        load_model(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_skops_types_come_from_a_fixed_list(tmp_path):
    skops.io.dump(make_pipeline(FunctionTransformer(os.getcwd)), tmp_path / "model.skops")
    with pytest.raises(InputError, match="getcwd', which CohortLens does not load"):
        open_fitted("skops", tmp_path / "model.skops")


def test_a_booster_is_converted_apart_and_within_limits(tmp_path):
    data = xgboost.DMatrix(X, X["a"] > 0)
    booster = xgboost.train({"objective": "binary:logistic", "nthread": 1}, data, 3)
    booster.save_model(file := tmp_path / "vendor.ubj")
    model = load_model(file)
    assert model.name == "vendor" and model.risk(X, [None])[:, 0] == pytest.approx(booster.predict(data), abs=1e-6)
    for limits, message in ((Limits(seconds=0.05), "over 0.05 seconds"), (Limits(memory=10**7), "over 10 MB")):
        with pytest.raises(InputError, match=message):
            convert_apart("xgboost", file, "vendor.ubj", {}, limits)
    content = json.loads(bytes(booster.save_raw("json")))
    content["learner"]["gradient_booster"]["model"]["trees"][0]["left_children"][0] = 10**9
    (tmp_path / "damaged.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="'damaged.json' is damaged"):
        load_model(tmp_path / "damaged.json")
