import json
import pickle
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

from cohortlens.core.governance.verification import verify_store
from cohortlens.core.store import audit
from cohortlens.core.store.cohorts import delete_cohort, list_cohorts, open_stored_cohort
from cohortlens.core.store.decisions import decide, list_decisions
from cohortlens.core.store.drafts import save_draft
from cohortlens.core.store.models import register_model
from cohortlens.core.store.runs import list_runs, run_contents, run_file, save_run
from cohortlens.models.composed import ComposedModel
from cohortlens.models.description import Description
from cohortlens.models.parts.estimators import Linear


@pytest.fixture
def savers(analysed, tmp_path):
    report = analysed()
    (tmp_path / "prepared").write_bytes(pickle.dumps((report.results, report.document)))

    def play(scene):
        command = [sys.executable, Path(__file__).with_name("savers.py"), scene, tmp_path / "prepared"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    return play


def assert_whole(store, finished):
    """Every finished run is listed, every listed one is complete, and nothing else lies about."""
    listed = {run.id for run in list_runs()}
    assert set(finished) <= listed == {path.name for path in (store / "runs").iterdir()}
    assert {cohort.digest for cohort in list_cohorts()} == {path.stem for path in (store / "cohorts").iterdir()}
    assert verify_store().problems == []
    assert [*(store / "scratch").iterdir(), *(store / "pending").iterdir()] == []


def test_eight_processes_and_eight_threads_lose_nothing_and_keep_apart(savers, store, person):
    def export(name):
        with person(name, "viewer"):
            audit.record("export", name)

    with ThreadPoolExecutor(9) as pool:
        processes = pool.submit(savers, "together")
        list(pool.map(export, [f"reader{number}" for number in range(16)]))
    authors = {run.id: run.author for run in list_runs()}
    assert [([authors[run] for run in runs], status) for runs, status in processes.result()] == [
        ([f"user{number}"] * 2, 0) for number in range(8)
    ]
    assert sum(entry.actor == entry.subject for entry in audit.entries()) == 16
    assert_whole(store, authors)


def test_fifty_kills_lose_no_finished_run_and_leave_no_half_one(savers, store, analysed):
    finished = savers("kills")
    assert verify_store().problems == []
    assert sum(entry.action == "import" for entry in audit.entries()) > len(list_runs()), "no kill fell inside a save"
    assert_whole(store, [*finished, save_run(analysed())])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a process's file sizes.")
def test_a_full_disk_is_explained_and_loses_nothing(run, savers, store, analysed):
    """A limit on file sizes fails the writes of the cohort, the catalogue, the report and the checkpoint in turn."""
    outcomes = savers("full_disk")
    saved = [outcome for outcome in outcomes if " " not in outcome]
    assert len(saved) <= 2 and all("free disk space" in outcome for outcome in set(outcomes) - set(saved)), outcomes
    assert {stored.id for stored in list_runs()} == {run, *saved}
    assert_whole(store, [run, *saved, save_run(analysed())])


def test_a_backup_restores_everything_and_overwrites_nothing(run, cli, tmp_path, monkeypatch, store, contents):
    decide(run, "rejected", "No.", reviewer="Rui")
    backup, files, decisions = tmp_path / "all.zip", run_contents(run), list_decisions()
    assert cli("store", "backup", backup)[0] == 0
    before = contents(store)
    assert cli("store", "backup", backup)[0] == cli("store", "restore", backup)[0] == 2
    assert contents(store) == before

    monkeypatch.setenv("COHORTLENS_HOME", str(tmp_path / "second"))
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-99])
    assert "damaged" in cli("store", "restore", tmp_path / "cut.zip")[1] and not (tmp_path / "second").exists()
    assert cli("store", "restore", backup)[0] == cli("audit", "verify")[0] == 0
    assert (run_contents(run), list_decisions()) == (files, decisions)
    assert open_stored_cohort(list_cohorts()[0].digest).rows == 600
    if sys.platform != "win32":
        assert (backup.stat().st_mode | (tmp_path / "second").stat().st_mode) & 0o077 == 0


def test_deleting_a_cohort_leaves_none_of_its_bytes_and_keeps_the_report(run, cli, store, contents, tmp_path):
    [cohort], report = list_cohorts(), run_file(run, "report.pdf")
    save_draft("abc", {"cohort": f"store:{cohort.digest}", "note": "P000123"})
    (store / "scratch" / "999999999-killed").mkdir()
    (store / "scratch" / "999999999-killed" / "upload.csv").write_text("P000123")
    (store / "cohorts" / f"{cohort.digest}.predictions.csv").write_text("P000123")
    assert cli("store", "delete-cohort", cohort.digest[:16])[0] == 0
    assert not any(b"P000" in content or b"PAR1" in content for content in contents(store).values())
    assert list_cohorts() == [] and run_file(run, "report.pdf") == report and verify_store().problems == []
    cli("store", "backup", tmp_path / "after.zip")
    assert not any("cohorts/" in name for name in zipfile.ZipFile(tmp_path / "after.zip").namelist())


def test_a_model_made_of_a_cohorts_rows_is_deleted_with_it(run, store, monkeypatch):
    def learned_from(digest):
        about = Description(name=digest[:8], inputs={"age": {}}, development={"cohort_digest": digest})
        return register_model(ComposedModel(about, [], Linear(coefficients=[1.0]), "a line")).digest

    monkeypatch.setattr(Linear, "holds_patient_data", True)
    learned_from(list_cohorts()[0].digest)
    other = learned_from("f" * 64)
    delete_cohort("ward.parquet")
    assert [path.stem for path in (store / "models").iterdir()] == [other]


def test_a_run_keeps_no_model_archive(analysed, store, contents):
    report = analysed()
    report.files |= {"model.clmodel": b"P000123", "other/model.clmodel": b"P000123"}
    assert run_contents(save_run(report)).keys() == {"report.pdf", "results.json"}
    assert not any(b"P000123" in content for content in contents(store / "runs").values())


def test_a_newer_store_is_refused_untouched(run, cli, store, contents, cohort_file, tmp_path):
    with duckdb.connect(store / "store.duckdb") as connection:
        connection.execute("PRAGMA disable_checkpoint_on_shutdown; UPDATE schema_version SET version = version + 1")
    before = contents(store)
    for command in (
        ["validate", cohort_file, "--event", "died_5y", "--risk", "risk", "--out", tmp_path / "out"],
        ["audit", "verify"],
        ["inventory", "abcd", "--owner", "Ana"],
        ["store", "delete-cohort", "ward.parquet"],
        ["store", "backup", tmp_path / "all.zip"],
    ):
        status, printed = cli(*command)
        assert status == 2 and "newer CohortLens" in printed
    with pytest.raises(ValueError, match="newer CohortLens"):
        audit.record("export", "anything")
    assert contents(store) == before


def test_refused_commands_leave_the_store_as_it_was(run, cli, store, contents, cohort_file, tmp_path):
    before, study = contents(store), ["validate", cohort_file, "--risk", "risk", "--out", tmp_path / "out", "--event"]
    for command in (
        [*study, "died"],
        [*study, "died_5y", "--fail-on", "not-met"],
        [*study, "died_5y", "--policy", "unknown"],
        [*study, "died_5y", "--monitor-by", "sex"],
        ["store", "delete-cohort", "unknown"],
        ["inventory", "unknown", "--submit"],
        ["export", "ffff0000", "--out", tmp_path / "out"],
    ):
        assert cli(*command)[0] == 2, command
    assert contents(store) == before and not (tmp_path / "out").exists()
