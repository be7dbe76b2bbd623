"""Groups, point tables, links and worked examples in formula files, and the library that is written in them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortlens.data.durations import Duration
from cohortlens.data.errors import InputError
from cohortlens.models.examples import one_patient, run_examples
from cohortlens.models.formula.building import formula_from_coefficients, term
from cohortlens.models.formula.links import cumulative_incidence
from cohortlens.models.formula.model import formula_model
from cohortlens.models.library import library_files
from cohortlens.models.loading import load_model, write_model

INPUTS = {"age": {}, "sex": {"type": "category", "levels": ["female", "male"]}}


def model_of(link="cox", inputs=INPUTS, **keys):
    return formula_model({"format": 1, "name": "m", "link": link, "inputs": inputs, **keys})


def risk(model, horizon=None, **values):
    return model.risk(one_patient(model, values), [horizon and Duration.parse(horizon, None)])[0, 0]


@pytest.mark.parametrize("name", library_files())
def test_library_models_pass_their_examples_and_survive_saving(name, tmp_path):
    model = load_model(library_files()[name])
    about = model.description
    assert model.name == name and len(about.examples) >= 2 and about.citation and about.checked_against
    assert load_model(write_model(model, tmp_path)).digest == model.digest
    shifted = [about.examples[0].model_dump() | {"risk": about.examples[0].risk + 0.02}]
    with pytest.raises(InputError, match="fails its worked example 1. The risk should be"):
        run_examples(model.described(examples=shifted), "It")


@pytest.mark.parametrize(
    ("distribution", "intercept", "age", "sex", "scale", "expected"),
    [
        ("weibull", 6.274853058, -0.01225702559, 0.3820851397, 0.7540509476, 0.4431427032),
        ("lognormal", 6.407988549, -0.02335645755, 0.5192536746, 1.05267589, 0.4451420496),
        ("loglogistic", 5.922315373, -0.01400508501, 0.4775092249, 0.5655785947, 0.4396796967),
    ],
)
def test_accelerated_failure_time_against_r(distribution, intercept, age, sex, scale, expected):
    """R: f = survreg(Surv(time, status) ~ age + sex, lung, dist); psurvreg(365, lp, f$scale, dist)."""
    keys = {"distribution": distribution, "scale": scale, "time_unit": "days", "longest_time": 1022}
    terms = {"age": age, "sex": sex}
    model = formula_from_coefficients("m", "aft", {"age": {}, "sex": {}}, terms, intercept=intercept, **keys)
    assert risk(model, "365d", age=60, sex=2) == pytest.approx(expected, abs=1e-8)
    old, young = (model.score(one_patient(model, {"age": years, "sex": 1}))[0] for years in (80, 40))
    assert old > young and not model.covers(Duration(3, "years"))


def test_cause_specific_incidence_against_r():
    """R: a multi-state coxph on twelve made-up patients; survfit(fit, data.frame(x = 2), stype = 2)$pstate."""
    hazards = (
        [0.02713502911, 0.05962702899, 0.10680815436, 0.22097715073, 0.52838741814],
        [0.09775092122, 0.21511791407, 0.37837012220, 0.59924314891, 0.59924314891],
    )
    event, other = (
        {"linear_predictor": f"{beta} * x", "baseline_survival": dict(enumerate(np.exp(-np.array(curve)), 1))}
        for beta, curve in zip((0.8122545761, -0.1713863250), hazards, strict=True)
    )
    model = model_of("cause_specific", {"x": {}}, time_unit="years", competing=[other], **event)
    expected = [0.1244074330, 0.2431352032, 0.3709681346, 0.5532974147, 0.7214645890]
    assert [risk(model, f"{years}y", x=2) for years in range(1, 6)] == pytest.approx(expected, abs=1e-8)
    assert np.isnan(risk(model, "5y")) and not model.ignores_competing_events


@given(st.lists(st.floats(-20, 20), min_size=2, max_size=2), st.lists(st.floats(0, 3), min_size=6, max_size=6))
def test_the_causes_incidences_sum_to_the_risk_of_any_event(scores, rises):
    scores, hazards = np.array([scores]), np.reshape(rises, (2, 3)).cumsum(axis=1)
    both = cumulative_incidence(scores, hazards, [1, 3]) + cumulative_incidence(scores[:, ::-1], hazards[::-1], [1, 3])
    assert both == pytest.approx(1 - np.exp(-np.exp(scores) @ hazards[:, [0, 2]]), abs=1e-9)


def test_points_and_a_table_of_risks():
    steps = {"for_age": "bins(age, [65, 75], [0, 1, 2])", "total": 'for_age + points(sex, {"female": 1, "male": 0})'}
    model = model_of("table", define=steps, linear_predictor="total", risk_by_score={1: 0.01, 2: 0.02}, horizon="1y")
    cases = [(64.9, "female"), (65, "male"), (75, "male"), (90, "female")]
    assert [risk(model, "1y", age=age, sex=sex) for age, sex in cases] == [0.01, 0.01, 0.02, 0.02]
    assert np.isnan(risk(model, "1y", age=20, sex="male")) and np.isnan(risk(model, "1y", sex="female"))
    assert model.times == (Duration(1, "years"),)


def test_hinges_caps_and_missing_value_rules():
    inputs = {"age": {"missing": "default", "default": "70"}, "blood urea": {"missing": "model"}}
    text = "hinge(age, 65) + (-7 if missing(`blood urea`) else clip(`blood urea`, 1, 3))"
    model = model_of(inputs=inputs, linear_predictor=text)
    patients = [{"age": 60, "blood urea": 9}, {"blood urea": 0}, {"age": 66}]
    assert [model.score(one_patient(model, patient))[0] for patient in patients] == [3, 6, -6]


def test_groups_are_ranked_by_risk_and_must_not_overlap():
    equations = [
        {"when": when, "linear_predictor": "age / 100", "baseline_survival": {5: survival}}
        for when, survival in (('sex == "female"', 0.99), ("age >= 60", 0.8))
    ]
    model = model_of(equations=equations, time_unit="years")
    woman, man = ({"age": 59, "sex": "F"}, {"age": 60, "sex": "M"})
    assert risk(model, "5y", **man) == pytest.approx(1 - 0.8 ** np.exp(0.6))
    assert model.score(one_patient(model, man))[0] == pytest.approx(np.log(-np.log(1 - risk(model, "5y", **man))))
    assert risk(model, "5y", **woman) == pytest.approx(1 - 0.99 ** np.exp(0.59))
    assert np.isnan(risk(model, "5y", age=70, sex="F")) and np.isnan(risk(model, "5y", age=30, sex="M"))


def test_only_a_full_baseline_holds_between_its_times():
    keys = {"linear_predictor": "0 * age", "time_unit": "days", "baseline_survival": {10: 0.9, 20: 0.7}}
    assert not model_of(**keys).covers(Duration(15, "days"))
    full = model_of(full_baseline=True, **keys)
    assert [risk(full, f"{day}d", age=1) for day in (9, 10, 19.99, 20)] == pytest.approx([0, 0.1, 0.1, 0.3])
    assert not full.covers(Duration(21, "days"))


@given(st.text(min_size=1, max_size=12).filter(lambda text: text.isprintable() and "`" not in text), st.floats(-9, 9))
def test_any_column_name_and_level_can_be_written(name, coefficient):
    inputs = {name: {"type": "category", "levels": ["the reference level", f"<{name}>"]}}
    model = formula_from_coefficients("m", "cox", inputs, {term(name, f"<{name}>"): coefficient}, intercept=-1)
    row = one_patient(model, {name: f"<{name}>"})
    assert model.score(row)[0] == coefficient - 1 and model.terms(row)[(name,)][0] == coefficient


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "give a 'linear_predictor'"),
        ({"linear_predictor": "a", "define": {"a": "b", "b": "age"}}, "uses 'b'"),
        ({"linear_predictor": "bins(age, [2, 1], [0, 1, 2])"}, "rising cuts"),
        ({"linear_predictor": 'points(sex, {"male": 1})'}, "each of its levels"),
        ({"linear_predictor": "age", "link": "aft"}, "'distribution' is needed"),
        ({"linear_predictor": "age", "inputs": {"age": {"missing": "default"}}}, "needs the 'default'"),
        ({"linear_predictor": "age", "inputs": {"age": {"range": [9, 1]}}}, "from low to high"),
    ],
)
def test_a_faulty_formula_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        model_of(**keys)
