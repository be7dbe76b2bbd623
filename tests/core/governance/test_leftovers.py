"""What a run that fails, or is killed, leaves behind, and what a rerun finds."""

import pytest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from cohortlens.core.api import export_model
from cohortlens.core.governance.reruns import rerun_settings
from cohortlens.core.governance.verification import verify_store
from cohortlens.core.sources.cohorts import open_cohort
from cohortlens.core.store import audit
from cohortlens.core.store.runs import list_runs, save_run
from cohortlens.data.reading import files


def test_a_report_that_cannot_be_typeset_is_logged_as_a_failure(analysed, monkeypatch):
    report = analysed()
    monkeypatch.setattr(type(report), "files", property(lambda _: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        save_run(report)
    started, failed = audit.entries()[-2:]
    assert (started.action, failed.action) == ("run", "failure") and started.subject == failed.subject
    assert not list_runs() and not verify_store().problems


def test_a_gzip_is_unpacked_only_inside_the_store(simulate, tmp_path, store, monkeypatch):
    simulate().to_csv(tmp_path / "cohort.csv.gz", index=False)
    targets, unpack = [], files.unpack_gzip
    monkeypatch.setattr(files, "unpack_gzip", lambda *given: (targets.append(given[-1]), unpack(*given)))
    assert open_cohort(str(tmp_path / "cohort.csv.gz")).rows == 600
    assert targets[0].is_relative_to(store.resolve() / "scratch") and not targets[0].exists()


def test_a_model_whose_time_unit_the_study_gave_is_unchanged_for_a_rerun(analysed, simulate, tmp_path):
    cohort = simulate()
    fitted = CoxPHSurvivalAnalysis().fit(cohort[["age"]], Surv.from_arrays(cohort.death == 1, cohort.years))
    models = [{"kind": "model", "source": str(export_model(fitted, tmp_path / "cox"))}]
    survival = {"event": "death", "time": "years", "time_unit": "years", "horizons": [5], "model_time_unit": "years"}
    run = save_run(analysed(models=models, **survival))
    assert rerun_settings(run, "next.csv")["cohort"] == "next.csv"
