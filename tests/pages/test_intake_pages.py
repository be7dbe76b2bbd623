"""The steps from a file to a study that can run."""

import io

import pandas as pd

from cohortlens.core.intake.mapping import mapped_cohort
from cohortlens.core.intake.matching import likely_columns
from cohortlens.core.sources.cohorts import open_cohort
from cohortlens.core.store.cohorts import list_cohorts, save_cohort
from cohortlens.data.mapping.rules import Shaping
from cohortlens.data.reading import cohort_from_frame
from cohortlens.data.variables import Variable

RISK = [{"kind": "risk", "source": "risk"}]
DATED = b"""id,index_date,death_date,last_seen
1,01/02/2020,,05/06/2020
1,02/02/2020,,05/06/2020
2,01/02/2020,03/04/2020,
"""


def stored(frame):
    return save_cohort(cohort_from_frame(frame))


def test_an_unconfirmed_upload_keeps_its_roles_through_a_reload_and_another_reading(screen):
    page = screen("cohort").upload("a.csv", DATED)
    assert "day or the month" in page.warning[0].value and not page.subheader
    assert page.set("Dates", "day-first").find("Confirm").disabled
    page = page.set("several rows", "last").set("Dates", "month-first").reloaded()
    assert not page.warning and list_cohorts() == []
    page.press("Confirm")
    assert page.went_to == "model" and page.draft["cohort"] == f"store:{list_cohorts()[0].digest}"
    kept = [page.draft[key] for key in ("date_order", "event_date", "last_contact", "repeated_rows")]
    assert kept == ["month-first", "death_date", "last_seen", "last"]


def test_a_table_of_visits_keeps_every_row_and_leads_back_to_following_patients(screen, simulate):
    source = stored(pd.concat(2 * [simulate(30)]))
    page = screen("cohort", _purpose="follow", cohort=source, models=RISK).press("Confirm and follow patients")
    assert (page.went_to, page.draft["repeated_rows"]) == ("dynamic", "all")
    assert page.turn_to("model").find("Follow patients") and page.turn_to("mapping").find("and follow patients")


def test_a_workbook_is_asked_for_its_sheet(screen, simulate):
    with pd.ExcelWriter(content := io.BytesIO()) as book:
        for rows in (20, 30):
            simulate(rows).to_excel(book, sheet_name=f"Ward {rows}", index=False)
    page = screen("cohort").upload("wards.xlsx", content.getvalue())
    assert "30 rows" in page.set("Sheet", "Ward 30").reloaded().subheader[0].value


def test_a_study_that_another_cohort_replaced_can_be_returned_to(screen, simulate):
    source = stored(simulate(60))
    page = screen("cohort", cohort=source, event="died_5y", models=RISK, title="Ours").upload("a.csv", DATED, "one row")
    page.set("Dates", "day-first")
    assert not page.draft.get("title") and not page.draft["models"]
    page.press("Return to the study")
    assert [page.draft[key] for key in ("cohort", "event", "models", "title")] == [source, "died_5y", RISK, "Ours"]


def test_a_code_taken_as_unknown_can_become_a_competing_event(screen):
    frame = pd.DataFrame({"years": range(1, 10), "status": ["alive", "relapse", "died"] * 3})
    page = screen(
        "cohort", cohort=stored(frame), event="status", event_value="relapse", time="years", time_unit="years"
    )
    page = page.set("not known", ["died"]).reloaded().press("Confirm")
    assert page.draft["mapping"] == {"status": {"missing_codes": ["died"]}}
    assert page.set("Codes for competing", ["died"]).press("Confirm").draft["mapping"] == {}


def test_a_stored_cohort_and_a_cleared_role_stay_so(screen, simulate):
    source = stored(simulate(60))
    page = screen("cohort").set("used before", source)
    assert page.draft["time"] == "years"
    page = page.set("Follow-up time", None).reloaded().press("Confirm")
    assert (page.draft["cohort"], page.draft["time"]) == (source, None)


def test_an_earlier_study_gives_its_roles_and_rules_but_no_file(screen, simulate):
    source = stored(simulate(60))
    earlier = b"cohort: elsewhere.csv\nevent: Died_5y\neligibility: [age > 60]\nmodels: [{kind: model, source: m.yaml}]"
    draft = screen("cohort", cohort=source).upload("study.yaml", earlier, "study.yaml").press("Confirm").draft
    assert (draft["cohort"], draft["event"], draft["eligibility"]) == (source, "died_5y", [{"rule": "age > 60"}])
    assert not draft.get("models") and not draft["time"]


def test_an_earlier_study_leaves_no_closing_day_and_no_guess_for_a_column_that_is_gone(screen):
    earlier = b"event: readmitted\nindex_date: index_date\nlast_contact: last_seen\nextract_date: '2020-03-01'"
    page = screen("cohort").upload("a.csv", DATED).set("Dates", "day-first").upload("study.yaml", earlier, "study.yaml")
    assert page.values("Outcome", "Last contact", "Extract date") == [None, "last_seen", None]
    assert "readmitted" in page.warning[0].value and page.find("Confirm").disabled


def test_a_removed_score_takes_its_cut_off_with_it(screen, simulate):
    page = screen("study", cohort=stored(simulate(60)), event="died_5y", models=[{"kind": "score", "source": "age"}])
    page.set("At what score", "75").turn_to("model").press("Remove").set("What do you have", "score")
    assert page.reloaded().set("Column", "years").turn_to("study").draft["tier_cutoffs"] == []


def test_the_mapping_page_proposes_keeps_answers_and_applies_only_what_is_confirmed(screen, simulate, formula_file):
    frame = simulate().assign(sex=lambda d: d.sex.map({"F": "Fem", "M": "1"})).rename(columns={"sex": "Gender"})
    models = [{"kind": "model", "source": str(formula_file)}]
    page = screen("mapping", cohort=stored(frame), event="died_5y", models=models)
    assert [box.value for box in page.selectbox] == ["Gender", None, "F"] and "mapping" not in page.draft
    assert "Did you mean" in page.set("must meet", "agee > 60").press("Apply").error[0].value
    page.set("must meet", "age > 60 # Young").set("into bands", "age group = age: 65, 80").set("'1' means", "M")
    page = page.reloaded().press("Confirm")
    assert page.draft["mapping"] == {"sex": {"source": "Gender", "levels": {"1": "M", "Fem": "F"}}}
    assert page.draft["eligibility"] == [{"rule": "age > 60", "label": "Young"}] and page.went_to == "study"


def test_a_column_that_suits_two_inputs_is_proposed_for_neither():
    inputs = {name: Variable() for name in ("glucose_fasting", "glucose_random", "age")}
    cohort = cohort_from_frame(pd.DataFrame({"glucose": [5.0, 6.0], "Age (years)": [50, 60]}))
    assert likely_columns(cohort, inputs, ()) == {"glucose_fasting": None, "glucose_random": None, "age": "Age (years)"}


def test_the_study_is_read_back_for_the_patients_who_are_eligible_now(screen, simulate):
    frame = simulate(60)
    page = screen("study", cohort=stored(frame), event="died_5y", models=RISK)
    assert page.info[0].value.startswith("60 patients")
    page.turn_to("mapping").set("must meet", "age > 70")
    assert page.turn_to("study").press("Check the data").went_to is None
    page.turn_to("mapping").press("Apply").turn_to("study")
    assert page.info[0].value.startswith(f"{(frame.age > 70).sum()} patients")


def test_a_score_is_asked_for_its_cut_off_and_warned_of_criteria_that_it_cannot_meet(screen, simulate):
    models, criteria = [{"kind": "score", "source": "age"}], [{"metric": "ppv_gap", "maximum": 0.1}]
    page = screen("study", cohort=stored(simulate(60)), event="died_5y", models=models, criteria=criteria)
    assert "need the score at which" in page.warning[0].value and "Brier score" not in page.find("Measure").options
    assert not page.set("At what score", "75").warning
    assert (page.draft["tier_cutoffs"], page.draft["thresholds"]) == ([75], [])
    warning = page.press("Use this policy").warning[0].value
    assert "Calibration slope" in warning and "AUC" not in warning


def test_the_checks_page_settles_stops_by_a_remedy_or_a_reason(screen, simulate):
    cohort = stored(simulate().assign(risk=lambda d: 100 * d.risk))
    page = screen("checks", cohort=cohort, event="died_5y", models=RISK, data_rules=["age < 80"])
    assert len(page.error) == 2 and page.find("Run the").disabled
    page.press("divide by 100").set("Why?", "Agreed").press("Override")
    assert not page.error and not page.find("Run the").disabled
    assert page.draft["overrides"] == {"own_rule": "Agreed"}


def test_a_study_that_a_stored_cohort_replaced_can_be_returned_to(screen, simulate):
    first, second = stored(simulate(60)), stored(simulate(70))
    page = screen("cohort", cohort=first, event="died_5y", models=RISK).set("used before", second)
    assert page.press("Return to the study").draft["cohort"] == first


def test_a_removed_column_takes_its_conversion_and_name_with_it(screen, simulate):
    cohort = stored(simulate().assign(risk=lambda d: 100 * d.risk))
    page = screen("checks", cohort=cohort, event="died_5y", models=RISK, model_name="Ours").press("divide by 100")
    page.turn_to("model").press("Remove").set("Its values are", "percent").set("Column", "risk")
    assert (page.draft["mapping"], page.draft["model_name"]) == ({}, "")


def test_what_the_cohort_page_shows_holds_without_being_confirmed_again(screen):
    frame = pd.DataFrame({"years": range(1, 10), "status": ["alive", "relapse", "died"] * 3})
    roles = {"event": "status", "event_value": "relapse", "time": "years", "extract_date": "2020-01-01"}
    page = screen("cohort", cohort=stored(frame), time_unit="years", **roles).set("not known", ["died"])
    assert page.draft["mapping"] and not page.set("not known", []).draft["mapping"]
    assert page.draft["extract_date"] is None


def test_text_that_cannot_be_read_leaves_no_earlier_value_in_the_study(screen, simulate):
    page = screen("study", cohort=stored(simulate(60)), event="death", time="years", time_unit="years", models=RISK)
    assert "1 patient in 1,000" in page.set("by when", "5y").set("At what risk", "0.1").warning[0].value
    assert page.set("At what risk", "150").press("Check the data").went_to is None
    page.set("by when", "1,5y")
    assert (page.draft["thresholds"], page.draft["horizons"], len(page.error)) == ([], [], 2)


def test_a_second_cohort_does_not_pass_to_the_next_study(screen, simulate):
    settings = {"cohort": stored(simulate(60)), "event": "died_5y"}
    page = screen("modelling.develop", **settings).upload("b.csv", simulate(70).to_csv().encode(), "same columns")
    assert page.draft["_external"]
    page.session_state["settings"] = dict(settings)
    assert not page.run().draft["_external"]


def test_a_score_that_runs_the_other_way_is_not_taken_for_the_last_studys(screen, simulate):
    settings, score = {"cohort": stored(simulate(60)), "event": "died_5y"}, {"kind": "score", "source": "age"}
    page = screen("model", models=[score], **settings)
    page.session_state["settings"] = settings | {"models": [score | {"direction": "lower"}]}
    assert "lower meaning more at risk" in page.run().caption[0].value


def test_a_score_that_runs_backwards_is_turned_round_on_the_model_page(screen, simulate):
    cohort, models = stored(simulate().assign(fit=lambda d: -d.risk)), [{"kind": "score", "source": "fit"}]
    page = screen("checks", cohort=cohort, event="died_5y", models=models).press("Go to Model")
    assert not page.turn_to("model").set("Which scores mean", "lower").turn_to("checks").error


def test_alive_as_the_event_is_queried(screen, simulate):
    cohort = stored(simulate().assign(status=lambda d: d.death.map({0: "Alive", 1: "Dead"})))
    roles = {"event": "status", "event_value": "Alive", "time": "years", "time_unit": "years", "horizons": ["5y"]}
    warnings = screen("checks", cohort=cohort, models=RISK, **roles).warning
    assert any("usually means that it did not happen" in warning.value for warning in warnings)


def test_settings_that_the_checks_refuse_lead_back_to_the_study(screen, simulate):
    page = screen("checks", cohort=stored(simulate(60)), event="died_5y", models=RISK, monitor_by="age")
    assert page.error and page.press("Back to the study").went_to == "study"


def test_an_outcome_chosen_by_hand_is_proposed_its_code_and_the_order_of_rows_is_stated(screen):
    frame = pd.DataFrame({"id": [1, 1, 2, 3], "back?": ["yes", "no"] * 2})
    page = screen("cohort", cohort=stored(frame), id="id")
    assert page.values("Outcome", "Code for the event") == [None, None]
    assert page.set("Outcome", "back?").draft["event_value"] == "yes"
    assert page.set("Code for the event", None).reloaded().draft["event_value"] is None
    assert any("in the file's order" in caption.value for caption in page.set("several rows", "first").caption)


def test_words_serve_as_a_models_numbers_only_as_the_user_says(screen, simulate, tmp_path):
    (formula := tmp_path / "model.yaml").write_text(
        "{format: 1, name: m, link: logistic, inputs: {male_sex: {type: number}}, linear_predictor: male_sex - 1}"
    )
    frame = simulate()
    labelled = frame.assign(sex=pd.Categorical(frame.sex.map({"M": "Male", "F": "Female"}), ["Male", "Female"]))
    labelled.to_stata(content := io.BytesIO(), write_index=False)  # The file codes Male as 0.
    page = screen("cohort").upload("a.dta", content.getvalue()).press("Confirm")
    models = [{"kind": "model", "source": str(formula)}]
    page = screen("mapping", cohort=page.draft["cohort"], event="died_5y", models=models).press("Confirm")
    assert page.went_to is None
    page.set("'Male' means", "1").set("'Female' means", "0").press("Confirm")
    shaping = Shaping(mapping=page.draft["mapping"])
    mapped = mapped_cohort(open_cohort(page.draft["cohort"]), shaping, {"male_sex": Variable()})
    assert page.went_to == "study" and mapped.column("male_sex").tolist() == (frame.sex == "M").tolist()
