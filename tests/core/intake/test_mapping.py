import json

import numpy as np
import pandas as pd
import pypdf
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortlens.core.intake.formulas import compute
from cohortlens.core.intake.mapping import mapped_cohort
from cohortlens.core.intake.preparation import prepare, prepare_rows
from cohortlens.core.sources.models import open_choice
from cohortlens.core.store.cohorts import list_cohorts
from cohortlens.core.study.data import DataSettings
from cohortlens.core.study.study import make_study
from cohortlens.data.errors import InputError
from cohortlens.data.mapping.proposals import propose_column, propose_levels
from cohortlens.data.mapping.rules import Shaping
from cohortlens.data.reading import cohort_from_frame, read_cohort
from cohortlens.data.roles import propose_roles
from cohortlens.data.variables import Variable

NAN = float("nan")


def cohort(**columns):
    return cohort_from_frame(pd.DataFrame(columns))


def rows(table, **settings):
    return prepare_rows(DataSettings.model_validate({"cohort": "cohort", **settings}), table)


def test_rules_apply_in_order_and_say_what_they_did():
    rule = {"source": "CRP mg", "missing_codes": [999], "beyond_limit": "half", "factor": 10, "highest": 500}
    table = cohort(crp_mg=["<0,5", "1,2", "999", ">20", "70,5", "3,25"])
    mapped = mapped_cohort(table, Shaping(mapping={"crp": rule}), {})
    np.testing.assert_equal(mapped.column("crp").tolist(), [2.5, 12, NAN, 200, NAN, 32.5])
    assert [note.count for note in mapped.notes if note.count] == [1, 2, 1] and list(mapped.kinds) == ["crp"]


def test_percent_signs_suit_both_risks_and_measurements():
    inputs = {"risk": Variable(type="probability"), "ef": Variable(), "smoker": Variable()}
    mapped = mapped_cohort(cohort(Risk=["7%", "12.3 %"], EF=["55%", "40%"], smoker=["Yes", "no"]), Shaping(), inputs)
    assert mapped.frame().to_dict("list") == {"risk": [0.07, 0.123], "ef": [55, 40], "smoker": [1, 0]}


def test_derived_columns_and_bands():
    shaping = Shaping(derived={"bmi": "`Weight kg` / height**2"}, bands={"size": {"source": "bmi", "cuts": [25, 30]}})
    mapped = mapped_cohort(cohort(weight_kg=[96, 100, 120, NAN], height=[2, 2, 2, 2]), shaping, {})
    assert mapped.column("size").tolist()[:3] == ["Under 25", "25 to under 30", "30 and over"]
    assert mapped.column("size").isna().tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("age >= 18 AND sex = 'f'", [1, 0, NAN]),
        ("missing(age) or age > 50", [0, 0, 1]),
        ('sex not in ["M"]', [1, 0, 1]),
        ("age in [10, 99]", [0, 1, NAN]),
        ("seen <= 2020-06-01", [1, 1, 0]),
        ("not 18 <= age < 65", [0, 1, NAN]),
    ],
)
def test_conditions(rule, expected):
    table = cohort(
        age=[40, 10, NAN], sex=["F", "M", "F"], seen=["2020-01-01 00:00", "2020-06-01 14:00", "2021-01-01 00:00"]
    )
    np.testing.assert_equal(compute(rule, table), expected)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("sex == 'X'", "no row of 'sex'"),
        ("agee > 1", "Did you mean 'age'"),
        ("age >", "cannot be read"),
        ("age.real", "may hold only"),
        ("open('x')", "may hold only"),
    ],
)
def test_a_wrong_rule_is_refused(rule, message):
    with pytest.raises(InputError, match=message):
        compute(rule, cohort(age=[40], sex=["F"]))


@given(
    st.lists(
        st.sampled_from(
            ["age", "sex", "'F'", "1", ">", "=", "and", "not", "in", "(", ")", "[", "]", "-", ",", "missing", "`"]
        ),
        max_size=7,
    )
)
def test_any_rule_is_applied_or_refused(words):
    try:
        assert len(compute(" ".join(words), cohort(age=[40, NAN], sex=["F", "M"]))) == 2
    except InputError as error:
        assert "rule" in str(error)


def test_proposals_never_guess_at_codes_or_opposites():
    assert propose_levels(["Cur", "formr", "1", "non-current"], ("current", "former", "never")) == {
        "Cur": "current",
        "formr": "former",
    }
    table = cohort(**{"Gender": ["F"], "S-Kreatinin (umol/l)": [80], "age_years": [70], "stage": [1]})
    proposed = [propose_column(name, Variable(), table) for name in ("sex", "creatinine", "age", "albumin")]
    assert proposed == ["Gender", "S-Kreatinin (umol/l)", "age_years", None]


def test_eligibility_counts_each_row_under_its_first_rule():
    table = cohort(age=[10, 12, NAN, 50, 60, 70], stage=[4, 1, 1, 4, 1, 1], death=[0, 0, 0, 1, 1, NAN])
    found = rows(table, event="death", eligibility=["age >= 18 # Children", "stage < 4"])
    assert [(step.reason, step.rows) for step in found.exclusions] == [
        ("Children", 2),
        ("Not known whether age >= 18", 1),
        ("Does not meet stage < 4", 1),
        ("Outcome missing", 1),
    ]
    assert found.cohort.column("age")[found.analysed].tolist() == [60]


def test_repeated_rows():
    seen = ["2020-03-01", "2020-01-01", "2020-02-01", "2020-01-01", "2020-01-01", "2020-01-01"]
    table = cohort(id=["a", "a", "a", "b", None, None], row=range(6), seen=seen, death=[0, 1, 0, 1, 0, 0])

    def kept(which, **more):
        return rows(table, event="death", id="id", repeated_rows=which, **more)

    for which, more, first in (
        ("first", {}, 0),
        ("last", {}, 2),
        ("first", {"index_date": "seen"}, 1),
        ("last", {"index_date": "seen"}, 0),
    ):
        assert kept(which, **more).cohort.column("row").tolist() == [first, 3, 4, 5]
    assert kept("random").cohort.rows == 4
    assert kept("all").outcome.patient.tolist() == [0, 0, 0, 1, 2, 3] and not kept("all").outcome.independent
    with pytest.raises(InputError, match="--repeated-rows"):
        kept(None).refuse_if_stopped()


def test_follow_up_from_dates():
    table = cohort(
        start=["2020-01-01 14:00"] * 5,
        died=["2020-01-01", "2020-01-31", None, "2021-06-01", None],
        seen=[43831, 43861, 43841, 44348, None],
    )
    dates = {"index_date": "start", "event_date": "died", "extract_date": "2020-12-31"}
    found = rows(table, **dates, last_contact="seen")
    assert found.outcome.time.tolist() == [0, 30, 10, 365] and found.outcome.status.tolist() == [1, 1, 0, 0]
    assert found.potential_follow_up.tolist() == [365] * 5
    assert rows(table, **dates).outcome.time.tolist() == [0, 30, 365, 365, 365]


def test_dates_that_are_ambiguous_or_out_of_order_stop():
    table = cohort(start=["01/02/2020", "01/05/2020"], end=["02/01/2020", "02/06/2020"], death=[0, 1])
    dates = {"event": "death", "index_date": "start", "last_contact": "end"}
    with pytest.raises(InputError, match="--date-order"):
        rows(table, **dates)
    assert rows(table, **dates, date_order="month-first").outcome.time.tolist() == [30, 32]
    with pytest.raises(InputError, match="last contact is before the index date"):
        rows(table, **dates, date_order="day-first").refuse_if_stopped()


def test_a_labelled_file_serves_by_label_or_by_code(simulate, formula_file, tmp_path):
    frame = simulate().assign(sex=lambda d: 1.0 + (d.sex == "M"))
    labels = {"sex": {1: "Female", 2: "Male"}, "death": {0: "Alive", 1: "Dead"}}
    pyreadstat.write_sav(frame, str(tmp_path / "a.sav"), variable_value_labels=labels)
    settings = {"cohort": "a", "event": "death", "time": "years", "time_unit": "years", "horizons": ["5"]}
    for value in (None, "1", "dead"):
        study = make_study(
            settings | {"event_value": value, "models": [{"kind": "model", "source": str(formula_file)}]}
        )
        prepared = prepare(study, read_cohort(tmp_path / "a.sav"))
        prepared.refuse_if_stopped()
        assert prepared.outcome.status.tolist() == frame.death.tolist()


@pytest.mark.parametrize(
    ("name", "numbers", "said"),
    [
        ("male", [1, 0, NAN], "Male = 1"),
        ("is_female", [0, 1, NAN], "Female = 1"),
        ("male_sex", [1, 0, NAN], "Female = 0"),
        ("sex", [0, 1, NAN], "codes (Male = 0, Female = 1"),
    ],
)
def test_an_input_named_for_one_sex_is_1_for_that_sex_whatever_the_files_codes(tmp_path, name, numbers, said):
    labels = {"sex": {0: "Male", 1: "Female", 9: "Unknown"}}
    pyreadstat.write_sav(pd.DataFrame({"sex": [0.0, 1, 9]}), str(tmp_path / "a.sav"), variable_value_labels=labels)
    shaping = Shaping(mapping={name: {"source": "sex"}})
    mapped = mapped_cohort(read_cohort(tmp_path / "a.sav"), shaping, {name: Variable()})
    np.testing.assert_array_equal(mapped.column(name), numbers)
    assert said in " ".join(map(str, mapped.notes))


def test_roles_are_proposed_from_shortened_names():
    proposed = propose_roles(cohort(studyid=[1, 2], died=[0, 1], fu_yrs=[2.5, 1.0]))
    assert [proposed[role] for role in ("id", "event", "time", "time_unit")] == ["studyid", "died", "fu_yrs", "years"]


def test_next_quarters_file_reruns_from_the_saved_study(cli, simulate, formula_file, tmp_path):
    for seed in (1, 2):
        frame = simulate(seed=seed).assign(age=lambda d: d.age * 12, sex=lambda d: d.sex.map({"F": 2, "M": 1}))
        frame.rename(columns={"age": "Months old"}).rename(columns=str.upper).to_csv(
            tmp_path / f"{seed}.csv", sep=";", decimal=",", index=False
        )
    options = ["--event", "death", "--time", "years", "--time-unit", "years", "--horizon", "5", "--model", formula_file]
    options += ["--map", "age=months_old", "--convert", "age=1/12", "--recode", "sex:1=M,2=F", "--bootstrap", "40"]
    options += ["--bands", "age group=age:70", "--subgroup", "age group", "--eligible", "age >= 60"]
    options += ["--require", "age < 85", "--override", "own_rule=The oldest belong here"]
    assert cli("validate", tmp_path / "1.csv", *options, "--out", tmp_path / "first")[0] == 0
    assert (
        cli("validate", tmp_path / "2.csv", "--study", tmp_path / "first/study.yaml", "--out", tmp_path / "next")[0]
        == 0
    )
    values = pd.DataFrame(json.loads((tmp_path / "next/results.json").read_text())["values"])
    older = values.query("metric == 'expected_risk' and group == 'age group=70 and over'").estimate.item()
    assert older == pytest.approx(simulate(seed=2).query("age >= 70").risk.mean())
    text = " ".join(
        "".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "next/report.pdf").pages).split()
    )
    assert "The oldest belong here" in text and "Does not meet age >= 60" in text
    assert [stored.rows for stored in list_cohorts()] == [600, 600]


@pytest.mark.parametrize("rule", ["seen >= 15/12/2020", "seen >= 2020", "2020-1-5 < seen", "seen != '15/12/2020'"])
def test_a_date_is_not_compared_with_arithmetic(rule):
    cohort = cohort_from_frame(pd.DataFrame({"seen": pd.to_datetime(["2019-05-01", "2021-05-01"])}))
    assert compute("seen >= 2020-12-15 + 1", cohort).tolist() == [0, 1]
    with pytest.raises(InputError, match="date written like 2024-01-31"):
        compute(rule, cohort)


def test_a_measurement_is_matched_to_its_abbreviation_and_never_to_a_flag():
    pressure = Variable(label="Systolic blood pressure", unit="mmHg")
    frame = pd.DataFrame({"on_bp_meds": [0, 1, 1], "DBP": [70, 80, 90], "SBP": [120, 130, 150]})
    assert propose_column("systolic_bp", pressure, cohort_from_frame(frame)) == "SBP"
    assert propose_column("systolic_bp", pressure, cohort_from_frame(frame[["on_bp_meds"]])) is None


@pytest.mark.parametrize("seed", [0, 7])
def test_the_random_row_of_each_patient_follows_the_studys_seed(seed):
    table = cohort(id=np.repeat(range(40), 3), row=range(120), died=[0, 1] * 60, risk=np.linspace(0.1, 0.9, 120))
    settings = {"cohort": "c", "id": "id", "event": "died", "repeated_rows": "random", "seed": seed}
    study = make_study(settings | {"models": [{"kind": "risk", "source": "risk"}]})
    first_drawn = pd.Series(np.random.default_rng(seed).permutation(120))
    expected = sorted(first_drawn.groupby(first_drawn // 3).first())
    assert prepare(study, table, [open_choice(study.models[0])]).cohort.column("row").tolist() == expected
