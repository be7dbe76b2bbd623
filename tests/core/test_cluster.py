import json
import threading
import time

import psutil
import pytest
from distributed import Client, LocalCluster

from cohortlens.core import cluster


def test_a_cluster_that_loses_a_worker_gives_the_same_numbers(cli, simulate, tmp_path):
    simulate(3000).to_csv(tmp_path / "cohort.csv", index=False)
    study = ["validate", tmp_path / "cohort.csv", "--event", "died_5y", "--risk", "risk", "--subgroup", "sex"]
    assert cli(*study, "--out", tmp_path / "here")[0] == 0
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as local,
        Client(local) as client,
    ):
        victim = psutil.Process(next(iter(local.workers.values())).pid)

        def kill_midway():
            for _ in range(6000):
                if any(worker.processing for worker in local.scheduler.workers.values()):
                    return victim.kill()
                time.sleep(0.01)
            return None

        killer = threading.Thread(target=kill_midway)
        killer.start()
        assert cli(*study, "--scheduler", client.scheduler.address, "--out", tmp_path / "there")[0] == 0
        killer.join()
        assert not victim.is_running()
    here, there = (json.loads((tmp_path / name / "results.json").read_text()) for name in ("here", "there"))
    assert here["values"] == there["values"] and here["curves"] == there["curves"]


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match="'cluster' extra"), cluster.cluster("tcp://127.0.0.1:1"):
        pass
