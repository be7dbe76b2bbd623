from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from cohortlens.core.governance.policies import open_policy
from cohortlens.core.report.report import Report
from cohortlens.core.store.cohorts import list_cohorts
from cohortlens.core.store.decisions import list_decisions
from cohortlens.core.store.runs import save_run
from cohortlens.core.study.study import make_study
from cohortlens.core.workflow import run_study
from cohortlens.pages.committee import monitor
from cohortlens.pages.widgets import jobs

SOON = date.today() + timedelta(days=30)


def test_an_empty_home_offers_the_ways_in_to_analysts_only(screen):
    page = screen("home", role="analyst")
    assert page.subheader[0].value == "Try an example" and page.press("Use my cohort").went_to == "cohort"
    assert not screen("home", role="viewer").button


@pytest.fixture
def run(cohort_file, monkeypatch):
    monkeypatch.setattr(Report, "files", {"report.pdf": b"%PDF", "results.json": b"{}"})
    study = {"cohort": str(cohort_file), "event": "died_5y", "models": [{"kind": "risk", "source": "risk"}]}
    return save_run(run_study(make_study(study | {"bootstrap": 0, "model_name": "[Ward](http://x)"})))


def test_a_reviewer_signs_after_a_reload_and_the_dashboard_follows(screen, run):
    assert "Sign the decision" not in [button.label for button in screen("committee.review", role="analyst").button]
    page = screen("committee.review", role="reviewer").set("Decision", "approved with conditions")
    page.set("Reasons", "Calibrated.").set("Review again", SOON).press("Sign the decision")
    assert "Conditions belong" in page.error[0].value and list_decisions() == []
    page = page.set("Conditions", "Adults only.").reloaded().press("Sign the decision")
    signed = [(found.run, found.reasons, found.conditions, found.review_date) for found in list_decisions()]
    assert signed == [(run, "Calibrated.", "Adults only.", SOON)]
    assert page.values("Decision", "Reasons") == [None, ""]

    home = screen("home", role="analyst")
    assert [subheader.value for subheader in home.subheader] == ["Our models", "Try an example"]
    assert "Approved with conditions" in home.markdown[0].value and r"\[Ward\]" in home.markdown[0].value
    assert home.find("Approved", ["metric"]).value == "1" and "coin toss" in home.caption[1].value
    assert "Nothing to compare yet" in screen("committee.monitor", role="viewer").info[0].value


def test_deleting_a_cohort_keeps_its_report_and_removes_its_waiting_upload(screen, run, cohort_file, store):
    waiting = screen("cohort").upload("again.csv", cohort_file.read_bytes(), "one row per")
    storage = screen("administration.storage").set("Cohort", list_cohorts()[0].digest)
    storage.set("I understand", True).press("Delete its rows")
    assert list_cohorts() == [] and not screen("results", role="viewer").error
    assert not list(store.glob("scratch/*/*")) and not waiting.run().subheader
    assert "intact" in screen("administration.audit", role="viewer").press("Verify").success[0].value


def test_a_new_extract_that_a_check_stops_is_settled_and_still_compared(screen, run, simulate, monkeypatch):
    orders = []
    for module in (monitor, jobs):
        monkeypatch.setattr(module, "start_job", lambda kind, order: orders.append(order) or "job")
    monkeypatch.setattr(jobs, "job_state", lambda job: SimpleNamespace(status="failed", message="No column 'risk'."))
    later = simulate(seed=1).rename(columns={"risk": "risk v2"}).to_csv(index=False).encode()
    page = screen("committee.monitor").upload("later.csv", later).reloaded().press("Run the study")
    assert page.press("settle them").turn_to("checks").find("Run the").disabled
    page.turn_to("mapping").press("Confirm").turn_to("study").turn_to("checks").press("Run the")
    page.turn_to("study").set("At what risk", "33").turn_to("checks").press("Run the")
    assert [order["follows"] for order in orders] == [run, run, None]
    assert orders[1]["study"]["mapping"]["risk"]["source"] == "risk v2"


def test_results_say_when_the_settings_are_no_longer_those_of_the_report(screen, run, cohort_file, monkeypatch):
    monkeypatch.setattr(jobs, "start_job", lambda kind, order: "job")
    monkeypatch.setattr(jobs, "job_state", lambda job: SimpleNamespace(status="done", result={"run": run}))
    study = {"cohort": str(cohort_file), "event": "died_5y", "models": [{"kind": "risk", "source": "risk"}]}
    page = screen("results", **study)
    assert "another run" in page.info[0].value
    page.turn_to("checks").press("Run the").turn_to("study").turn_to("results")
    assert not page.info and not page.warning and page.find("Recalibrate") and page.draft["_reviewed"] == run
    page.turn_to("study").set("At what risk", "33").turn_to("results")
    assert "changed since" in page.warning[0].value and "Recalibrate" not in [button.label for button in page.button]


def test_the_study_page_takes_a_policy_edits_it_and_keeps_it(screen, cohort_file):
    page = screen("study", cohort=str(cohort_file), event="died_5y", models=[{"kind": "risk", "source": "risk"}])
    page.press("Use this policy").press("Remove")
    assert page.draft["policy"] == "Example policy (not a standard), edited"
    page.set("Name them", "Ours").press("Save as a policy")
    assert open_policy("Ours").criteria == open_policy("example").criteria[1:]
    page.set("Split by date", "years").set("Time until the outcome is known", "30d")
    assert page.draft["outcome_window"] == "30d"


def test_a_criterion_that_is_typed_is_kept_and_never_silently_left_out(screen, cohort_file):
    page = screen("study", cohort=str(cohort_file), event="died_5y", models=[{"kind": "risk", "source": "risk"}])
    assert "write 80" in page.set("At least", 70).press("Add criterion").error[0].value
    page = page.set("At least", 0.7).reloaded().press("Check the data")
    assert page.went_to is None and "typed but not added" in page.caption[-1].value
    page.press("Add criterion").press("Check the data")
    assert page.went_to == "checks" and [criterion["minimum"] for criterion in page.draft["criteria"]] == [0.7]
