"""An earlier step is changed after later ones were filled in."""

import json

import pytest

from cohortlens.core.store.cohorts import save_cohort
from cohortlens.data.reading import cohort_from_frame

RISK = [{"kind": "risk", "source": "risk"}]
TIMED = {"event": "death", "event_value": "1", "time": "years", "time_unit": "years"}


def test_risks_keep_the_horizon_that_they_were_said_to_be_for(screen, simulate):
    page = screen("study", cohort=save_cohort(cohort_from_frame(simulate())), models=RISK, **TIMED)
    page.set("by when", "3y, 5y").set("Which horizon", "5y").set("by when", "5y").set("by when", "3y")
    assert page.find("Which horizon").value == "5y"
    assert "are for 5 years" in page.turn_to("checks").error[0].value
    assert not page.turn_to("study").set("Which horizon", "3y").turn_to("checks").error


def test_a_saved_studys_risks_keep_their_horizon_on_the_study_page(screen, simulate):
    models, cohort = [RISK[0] | {"horizon": "5y"}], save_cohort(cohort_from_frame(simulate(60)))
    assert screen("study", cohort=cohort, models=models, horizons=["3y", "5y"], **TIMED).draft["models"] == models


@pytest.mark.parametrize(("role", "other"), [("Outcome", "died_5y"), ("Code for the event", "0")])
def test_another_event_does_not_inherit_the_last_ones_name(screen, simulate, role, other):
    page = screen("cohort", cohort=save_cohort(cohort_from_frame(simulate(60))), outcome_label="relapse", **TIMED)
    assert page.set("Its unit", "months").draft["outcome_label"] == "relapse"
    assert not page.set(role, other).draft["outcome_label"]


def test_another_model_inherits_only_the_mapping_that_holds_for_it(screen, simulate, tmp_path):
    def formula(name, **units):
        inputs = {"sex": {}} | {column: {"unit": unit} for column, unit in units.items()}
        model = {"format": 1, "name": name, "link": "logistic", "inputs": inputs}
        return json.dumps(model | {"linear_predictor": " + ".join(inputs)}).encode()

    (first := tmp_path / "first.json").write_bytes(formula("first", age="decades", dose="g"))
    frame = simulate(60).rename(columns={"sex": "gender"}).assign(dose=range(60))
    mapping = {"sex": {"source": "gender", "levels": {"M": "1", "F": "0"}}}
    mapping |= {"age": {"factor": 0.1}, "dose": {"factor": 0.001}}
    models = [{"kind": "model", "source": str(first)}]
    page = screen(
        "model", cohort=save_cohort(cohort_from_frame(frame)), event="died_5y", models=models, mapping=mapping
    )
    page.press("Remove").set("What do you have", "file").upload("second.json", formula("second", age=None, dose="g"))
    assert page.draft["mapping"] == {"dose": {"factor": 0.001}}
    assert page.press("Match its inputs").turn_to("mapping").values("'M' means", "'F' means") == [None, None]


def test_columns_to_impute_from_stay_in_view_while_they_are_in_the_study(screen, simulate, formula_file):
    models = [{"kind": "model", "source": str(formula_file)}]
    page = screen("study", cohort=save_cohort(cohort_from_frame(simulate(60))), models=models, **TIMED)
    page.set("Also impute from", ["risk"])
    for way in ("missforest", "median"):
        assert (
            page.set("When the model lacks", way).find("Also impute from").value
            == page.draft["impute_with"]
            == ["risk"]
        )
