import hashlib
from datetime import date, timedelta

import pytest

from cohortlens.core.governance.inventory import describe, standings, submit
from cohortlens.core.jobs.jobs import cancel_job, job_state, start_job
from cohortlens.core.report.report import Report
from cohortlens.core.sharing.access import AccessError
from cohortlens.core.store import audit
from cohortlens.core.store.backup import back_up
from cohortlens.core.store.cohorts import delete_cohort, list_cohorts, open_stored_cohort, save_cohort
from cohortlens.core.store.decisions import decide, list_decisions
from cohortlens.core.store.drafts import load_draft, save_draft
from cohortlens.core.store.runs import list_runs, run_file, save_run
from cohortlens.data.errors import InputError

SOON = date.today() + timedelta(days=30)


def test_a_model_goes_from_draft_to_retired(run, analysed, person):
    key = standings()[0].listing.key
    assert (standings()[0].status, standings()[0].listing.owner) == ("draft", "ana")
    with person("ana", "analyst"):
        describe(key, intended_use="Adults on general wards")
        submit(key)
    assert standings()[0].status == "under review"
    with person("rui", "reviewer"):
        decide(run, "approved-with-conditions", "Calibrated.", conditions="Not in ICU.", review_date=SOON, reviewer="x")
    [model], [decision], results = standings(), list_decisions(), analysed().results
    assert (model.status, model.review_date, decision.reviewer) == ("approved with conditions", SOON, "rui")
    assert decision.intended_use == "Adults on general wards"
    assert decision.report_hash == hashlib.sha256(run_file(run, "report.pdf")).hexdigest()
    assert (decision.data_hash, decision.study_hash) == (results.cohort_digest, results.study.digest())
    assert decision.model_hash == results.models[0].digest
    with person("ana", "analyst"), pytest.raises(AccessError, match="reviewer"):
        describe(key, intended_use="Everyone")
    with person("rui", "reviewer"):
        decide(run, "retired", "Replaced.")
    assert standings()[0].status == "retired" and list_decisions()[1] == decision


def test_no_one_approves_their_own_run(run, person):
    with person("ana", "administrator"), pytest.raises(AccessError, match="no one approves their own"):
        decide(run, "approved", "Mine.", review_date=SOON, reviewer="someone else")
    with pytest.raises(AccessError, match="no one approves their own"):
        decide(run, "approved", "Mine.", review_date=SOON, reviewer=" Ana ")
    assert list_decisions() == []


def test_an_incomplete_decision_is_refused_and_changes_nothing(run, store, contents):
    before, sound = contents(store), {"ruling": "approved", "reasons": "Good.", "review_date": SOON, "reviewer": "Rui"}
    for change, message in [
        ({"reasons": " "}, "needs its reasons"),
        ({"reviewer": ""}, "reviewer's name"),
        ({"ruling": "aproved"}, "Did you mean 'approved'"),
        ({"ruling": "approved with conditions"}, "Conditions belong"),
        ({"conditions": "Only adults."}, "Conditions belong"),
        ({"review_date": date(2001, 1, 1)}, "today or later"),
    ]:
        with pytest.raises(InputError, match=message):
            decide(run, **sound | change)
    assert contents(store) == before


def test_overdue_models_come_first_and_an_approval_covers_one_version(analysed):
    runs = {version: save_run(analysed(model_name="Score", model_version=version)) for version in "123"}
    decide(runs["3"], "approved", "Good.", review_date=SOON, reviewer="Rui")
    submit(next(model.listing.key for model in standings() if model.listing.version == "2"))
    assert [(m.listing.version, m.status) for m in standings()] == [
        ("2", "under review"),
        ("3", "approved"),
        ("1", "draft"),
    ]
    assert standings(SOON)[0].listing.version == "2"
    first = standings(later := SOON + timedelta(days=1))[0]
    assert first.listing.version == "3" and "review was due" in first.concerns(later)[0]


def test_core_refuses_each_action_to_those_without_its_role(run, analysed, person, tmp_path):
    report = analysed()
    needs = {
        "viewer": [list_runs, standings, audit.entries, lambda: run_file(run, "report.pdf")],
        "analyst": [
            list_cohorts,
            lambda: open_stored_cohort(report.cohort.digest),
            lambda: save_cohort(report.cohort),
            lambda: save_run(report),
            lambda: start_job("validate", {}),
            lambda: audit.record_patient_export("rows.csv", b""),
        ],
        "reviewer": [lambda: decide(run, "rejected", "No.")],
        "administrator": [lambda: delete_cohort("ward.parquet"), lambda: back_up(tmp_path / "all.zip")],
    }
    lacking = {
        "viewer": [()],
        "analyst": [("viewer",), ("reviewer",)],
        "reviewer": [("viewer",), ("analyst",)],
        "administrator": [("analyst", "reviewer")],
    }
    for role, actions in needs.items():
        for action, roles in ((action, roles) for action in actions for roles in lacking[role]):
            with person("someone", *roles), pytest.raises(AccessError, match=role):
                action()


def test_a_draft_opens_only_for_its_author(person):
    with person("ana", "analyst"):
        save_draft("abc", {"event": "death"})
        assert load_draft("abc") == {"event": "death"}
    with person("adam", "administrator"):
        assert load_draft("abc") == {}


def test_a_job_can_be_watched_and_cancelled_only_by_its_author(person):
    with person("ana", "analyst"):
        job = start_job("validate", {"study": {}})
    with person("adam", "administrator"):
        assert "no longer in the store" in job_state(job).message
        cancel_job(job)
    with person("ana", "analyst"):
        assert job_state(job).status == "running"
        cancel_job(job)
        assert job_state(job).status == "cancelled"


def test_a_validated_model_file_is_kept_so_that_its_study_can_be_repeated(cli, cohort_file, formula_file, monkeypatch):
    monkeypatch.setattr(Report, "files", {"report.pdf": b"%PDF", "results.json": b"{}"})
    out = ["--out", cohort_file.with_name("out")]
    study = ["--event", "death", "--time", "years", "--time-unit", "years", "--horizon", 5, "--bootstrap", 0]
    assert cli("validate", cohort_file, *study, "--model", formula_file, *out)[0] == 0
    formula_file.unlink()
    assert cli("monitor", list_runs()[0].id, cohort_file, *out)[0] == 0
    assert [(model.title, len(model.runs)) for model in standings()] == [("truth, version 1", 2)]
