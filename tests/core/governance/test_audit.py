import hashlib
import json
import re
import shutil
from datetime import date

import duckdb
import pypdf
import pytest

from cohortlens.core.governance.verification import verify_store
from cohortlens.core.store import audit
from cohortlens.core.store.cohorts import delete_cohort
from cohortlens.core.store.decisions import decide
from cohortlens.core.store.runs import list_runs, run_file, save_run
from cohortlens.data.errors import InputError


def edit(store, sql):
    with duckdb.connect(store / "store.duckdb") as connection:
        connection.execute(sql)


def test_each_action_is_logged_under_its_actor_in_a_chain_that_anyone_can_recompute(run, analysed, person):
    with person("ana", "analyst"):
        save_run(analysed(criteria=["auc >= 0.6"]))
        audit.record_patient_export("predictions.csv", b"id,risk")
    with person("rui", "reviewer"):
        decide(run, "rejected", "Too few events.")
    with person("adam", "administrator"):
        delete_cohort("ward.parquet")
    entries, previous = audit.entries(), "0" * 64
    assert [(entry.actor, entry.action) for entry in entries] == [
        *(("ana", action) for action in ("import", "run", "report", "override", "run", "report", "export")),
        ("rui", "decision"),
        ("adam", "deletion"),
    ]
    for number, entry in enumerate(entries, 1):
        fields = [number, entry.time, entry.actor, entry.action, entry.subject, entry.detail, previous]
        previous = hashlib.sha256(json.dumps(fields).encode()).hexdigest()
        assert entry.hash == previous
    assert verify_store().problems == []


def test_verify_names_every_kind_of_edit_and_removal(run, store, cli, tmp_path):
    decide(run, "approved", "Good.", review_date=date(2999, 1, 1), reviewer="Rui")
    shutil.copy(store / "store.duckdb", tmp_path / "intact")
    changes = {
        **{
            f"UPDATE audit_log SET {column} = 'x' WHERE sequence = 2": "Entry 2 was edited"
            for column in ("time", "actor", "action", "subject", "detail", "previous", "hash")
        },
        "UPDATE audit_log SET detail = NULL WHERE sequence = 4": "Entry 4 was edited",
        "DELETE FROM audit_log WHERE sequence = 1": "Entry 1 was removed",
        "DELETE FROM audit_log WHERE sequence = 2": "Entry 2 was removed",
        "DELETE FROM audit_log WHERE sequence = 4": "Entry 4 was removed",
        "DELETE FROM audit_log": "Entries 1 to 4 were removed",
        "DROP TABLE audit_log": "Entries 1 to 4 were removed",
        "INSERT INTO audit_log SELECT * FROM audit_log WHERE sequence = 2": "Entry 2 does not follow",
        "DELETE FROM audit_log; DELETE FROM audit_head": "is not the one in the log",
        "UPDATE decisions SET reasons = 'Other'": "decision of run .* was changed",
        "DELETE FROM decisions": "decision of run .* was changed or removed",
        "UPDATE runs SET author = 'someone'": "report of run .* was changed",
    }
    assert cli("audit", "verify")[0] == 0
    for sql, message in changes.items():
        edit(store, sql)
        assert re.search(message, "\n".join(verify_store().problems)), sql
        shutil.copy(tmp_path / "intact", store / "store.duckdb")
    edit(store, "DELETE FROM audit_log WHERE sequence = 4")
    audit.record("export", "anything")
    status, printed = cli("audit", "verify")
    assert status == 1 and "Entry 4 was removed" in printed


def test_a_log_rewritten_from_scratch_shows_against_an_earlier_head(store):
    earlier = [audit.record("export", name).hash for name in "abc"][-1]
    edit(store, "DELETE FROM audit_log; DELETE FROM audit_head")
    for name in "abd":
        audit.record("export", name)
    assert verify_store().problems == []
    assert "rewritten or shortened" in verify_store(earlier[:16]).problems[0]


def test_a_changed_file_is_neither_served_nor_signed(run, store):
    (store / "runs" / run / "report.pdf").write_bytes(b"another")
    with pytest.raises(InputError, match="was changed"):
        run_file(run, "report.pdf")
    with pytest.raises(InputError, match="was changed"):
        decide(run, "rejected", "No.", reviewer="Rui")
    assert "'report.pdf'" in verify_store().problems[0]


def test_a_whole_journey_is_verifiable_and_makes_no_connection(cli, cohort_file, tmp_path, monkeypatch):
    attempts = []
    for name in ("socket.socket.connect", "socket.socket.connect_ex", "socket.socket.sendto", "socket.getaddrinfo"):
        monkeypatch.setattr(name, lambda *arguments, **_: attempts.append(arguments))
    study = ["--event", "died_5y", "--risk", "risk", "--bootstrap", 40, "--policy", "example"]
    out = tmp_path / "out"
    status, printed = cli(
        "validate", cohort_file, *study, "--criterion", "auc>=0.95", "--fail-on", "not-met", "--out", out
    )
    assert status == 3 and "1 not met" in printed
    pages = [page.extract_text() for page in pypdf.PdfReader(out / "report.pdf").pages]
    [head] = [entry.hash[:16] for entry in audit.entries() if entry.action == "run"]
    assert head in pages[0] and "Example policy" in " ".join(pages)
    assert cli("audit", "verify", out / "report.pdf", "--head", head)[0] == 0

    run = list_runs()[0].id[:8]
    assert cli("decide", run, "rejected", "--reasons", "AUC too low.", "--reviewer", "Rui")[0] == 0
    assert cli("export", run, "--out", tmp_path / "filed")[0] == 0
    assert (tmp_path / "filed/report.pdf").read_bytes() == (out / "report.pdf").read_bytes()
    record = pypdf.PdfReader(tmp_path / "filed/decision.pdf").pages[0].extract_text()
    assert "AUC too low." in record and hashlib.sha256((out / "report.pdf").read_bytes()).hexdigest() in record
    assert cli("audit", "verify", tmp_path / "filed/decision.pdf")[0] == 0
    assert "rejected" in cli("inventory")[1]

    (out / "report.pdf").write_bytes((out / "report.pdf").read_bytes() + b"\n")
    status, printed = cli("audit", "verify", out / "report.pdf")
    assert status == 1 and "not a report from this store" in printed
    assert cli("store", "backup", tmp_path / "all.zip")[0] == cli("store", "delete-cohort", "cohort.csv")[0] == 0
    assert attempts == []
