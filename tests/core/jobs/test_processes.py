import json
import time

from cohortlens.core.jobs import processes
from cohortlens.core.jobs.jobs import job_state, start_job
from cohortlens.core.store import audit
from cohortlens.core.store.runs import list_runs


def finished(job):
    while (state := job_state(job)).status == "running":
        time.sleep(0.05)
    return state


def test_the_spare_does_the_next_job_and_its_rehearsal_leaves_no_trace(cohort_file, store, monkeypatch):
    spare = processes._worker("--rehearse")
    monkeypatch.setattr(processes, "_spare", [spare])
    models = [{"kind": "risk", "source": "risk"}]
    study = {"cohort": str(cohort_file), "event": "died_5y", "models": models, "bootstrap": 0}
    state = finished(job := start_job("validate", {"study": study}))
    assert json.loads((store / "jobs" / job / "process.json").read_text())[0] == spare.pid
    assert [run.id for run in list_runs()] == [state.result["run"]]
    assert "rehearsal" not in str(audit.entries())


def test_a_dead_spare_is_passed_over_and_an_idle_one_ends_with_its_server(monkeypatch):
    spare = processes._worker()
    spare.stdin.close()
    assert spare.wait() == 0
    monkeypatch.setattr(processes, "_spare", [spare])
    assert "The study cannot be run" in finished(start_job("validate", {"study": {}})).message
