import json
import re
import threading
import time
from pathlib import Path

import dask.config
import psutil
import pytest
from distributed import Client, LocalCluster, Security

from cohortlens.core.jobs import cluster


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """The variables that the docs give, with a self-signed certificate."""
    page = (Path(__file__).parents[3] / "docs" / "command-line.md").read_text(encoding="utf-8")
    made = Security.temporary()
    for name, content in {
        "ca.pem": made.tls_ca_file,
        "own.pem": made.tls_client_cert,
        "own.key": made.tls_client_key,
    }.items():
        (tmp_path / name).write_text(content)
    monkeypatch.chdir(tmp_path)
    with dask.config.set(
        dask.config.merge(dask.config.config, dask.config.collect_env(dict(re.findall(r"(DASK_\w+)=(\S+)", page))))
    ):
        yield Security()


def test_a_cluster_that_loses_a_worker_gives_the_same_numbers(cli, simulate, formula_file, tmp_path, tls):
    cohort = simulate(1200).drop(columns="died_5y")
    cohort.assign(age=cohort.age.mask(cohort.index % 9 == 0)).to_csv(tmp_path / "cohort.csv", index=False)
    outcome = [tmp_path / "cohort.csv", "--event", "death", "--time", "years", "--time-unit", "years", "--horizon", "5"]
    jobs = [
        ["validate", *outcome, "--model", formula_file, "--imputations", "5"],
        ["develop", *outcome, "--recipe", "parsimonious-survival", "--budget", "quick", "--bootstrap", "40"],
    ]
    for job in jobs:
        status, printed = cli(*job, "--out", tmp_path / "here" / job[0])
        assert status == 0, printed
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "security": tls}
    with (
        LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as local,
        Client(local) as client,
    ):
        assert tls.require_encryption and client.scheduler.address.startswith("tls://")
        victim = psutil.Process(next(iter(local.workers.values())).pid)

        def kill_midway():
            for _ in range(6000):
                if any(worker.processing for worker in local.scheduler.workers.values()):
                    return victim.kill()
                time.sleep(0.01)
            return None

        killer = threading.Thread(target=kill_midway)
        killer.start()
        for job in jobs:
            status, printed = cli(*job, "--scheduler", client.scheduler.address, "--out", tmp_path / "there" / job[0])
            assert status == 0, printed
        killer.join()
        assert not victim.is_running()
    for job in jobs:
        here, there = (json.loads((tmp_path / n / job[0] / "results.json").read_text()) for n in ("here", "there"))
        assert here["values"] == there["values"] and here["curves"] == there["curves"]


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match="'cluster' extra"), cluster.cluster("tcp://127.0.0.1:1"):
        pass
