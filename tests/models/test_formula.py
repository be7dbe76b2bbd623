import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortlens import InputError
from cohortlens.data.durations import Duration
from cohortlens.data.reading import cohort_from_frame
from cohortlens.models.loading import load_model

HEAD = "format: 1\nname: m\ninputs:\n  x: {type: number}\n  smoker: {type: category, levels: [no, yes]}\n"


def load(folder, formula, rest="link: logistic"):
    (folder / "m.yaml").write_text(f"{HEAD}{rest}\nlinear_predictor: >-\n  {formula}\n")
    return load_model(folder / "m.yaml")


def inputs(model, x, smoker):
    return model.read_inputs(cohort_from_frame(pd.DataFrame({"x": x, "smoker": smoker})))


@given(x=st.floats(0.1, 50), smoker=st.sampled_from(["yes", "no"]))
def test_a_formula_gives_what_python_gives(tmp_path_factory, x, smoker):
    model = load(tmp_path_factory.mktemp("m"), '-1 - 2*log(x)**2/3 + (smoker == "yes")*min(x, 19) - (1 < x <= 9)')
    expected = -1 - 2 * np.log(x) ** 2 / 3 + (smoker == "yes") * min(x, 19) - (1 < x <= 9)
    assert model.score(inputs(model, [x], [smoker])) == pytest.approx([expected])


@pytest.mark.parametrize("formula", ["x > 1", "max(x, 0)", "x ** 0", "1 if x > 1 else 0", 'smoker != "no"', "not x"])
def test_missing_values_stay_missing(tmp_path, formula):
    model = load(tmp_path, formula)
    assert np.isnan(model.score(inputs(model, [np.nan, 2], [None, "YES"]))).tolist() == [True, False]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ('__import__("os").getcwd()', "may hold only"),
        ("x.real", "may hold only"),
        ("y + 1", "uses 'y'"),
        ('smoker == "Maybe"', "its levels"),
        ("2 * smoker", "is a category"),
        ("0,34*x", "with decimal points"),
        ("0.34 x", r"a \* for every product"),
        ("0.34(x - 1)", r"a \* for every product"),
        ("rcs(x, [0, 1, 9], 2)", "rcs"),
        ("abs(" * 50 + "x" + ")" * 50, "nested"),
    ],
)
def test_anything_else_is_refused(tmp_path, formula, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, formula)


def test_a_formula_is_read_as_a_journal_prints_it(tmp_path):
    model = load(tmp_path, "−1.5 + 0.2 × x² – 3*x^-2 + (x\xa0≥ 2) ÷ 4 − 0.7 × (smoker == “yes”)")
    assert model.score(inputs(model, [2], ["yes"])) == pytest.approx([-1.5 + 0.8 - 0.75 + 0.25 - 0.7])


def test_methods_list_each_term_with_its_coefficient(tmp_path):
    model = load(tmp_path, '-1.5 + 0.2*`x`/10 - 0.7*(smoker == "yes")*log(x) - 2/x + sqrt(x)')
    listed = ["Constant\t-1.5", "x / 10\t0.2", "(smoker = 'yes') × log(x)\t-0.7", "1 / x\t-2", "sqrt(x)\t1"]
    assert model.method.splitlines()[1:] == listed


def test_a_long_sum_is_not_deep(tmp_path):
    model = load(tmp_path, " + ".join(["0.5*x"] * 500))
    assert model.score(inputs(model, [2], ["no"])) == pytest.approx([500])


def test_a_baseline_serves_only_its_own_times(tmp_path):
    model = load(tmp_path, "x", "link: cox\ntime_unit: years\nbaseline_survival: {5: 0.8}")
    assert model.risk(inputs(model, [1], ["no"]), [Duration(1826, "days")])[0, 0] == pytest.approx(1 - 0.8**np.e)
    assert not model.covers(Duration(4.9, "years"))
