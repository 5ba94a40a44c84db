import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from gcas.core import bundled
from gcas.studies import runner
from gcas.studies.workers import LocalWorkers
from gcas.system.prediction.catalogue import make_predictor


def test_a_job_that_kills_its_workers_is_singled_out_and_the_rest_keep_their_order(tmp_path):
    def work(job):
        if job == 7 or (job == 3 and not (tmp_path / "once").exists()):
            (tmp_path / "once").touch()
            os._exit(1)
        return job * job

    with closing(LocalWorkers(2, {})) as workers:
        answers = list(workers.map(work, range(40), 40, lambda job: "fatal"))
    assert answers == ["fatal" if job == 7 else job * job for job in range(40)]


def test_results_do_not_depend_on_the_workers_who_also_get_a_users_predictor(brief, run, register):
    def mine(profile):
        from gcas.core.registry import registered

        assert os.getpid() == client or not registered
        return make_predictor("kinematic", "f16", profile)

    client = os.getpid()
    register("mine", mine)
    study = brief | {"predictors": ["mine"], "set": {"wind.turbulence": "light"}}
    here, there = run(study, "here"), run(study, "there", workers=2)
    pd.testing.assert_frame_equal(here.runs, there.runs, check_exact=True)
    assert here.summary == there.summary
    assert set(there.runs["outcome"]) == {"no_impact"}


@pytest.mark.skipif(os.name != "posix", reason="kills with a signal")
def test_a_cluster_needs_no_shared_disk_and_outlives_a_worker(brief, run, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    files = tmp_path / "client"
    shutil.copytree(bundled.AIRCRAFT / "f16", files / "jet")
    shutil.copy(bundled.TERRAIN / "sierra.tif", files)
    np.save(files / "air.npy", np.ones((9, 5)))
    paths = {"aircraft.model": "jet", "terrain.source": "sierra.tif", "wind.draws_file": "air.npy"}
    place = {"start.latitude_deg": 37.44, "start.longitude_deg": -119.25, "wind.turbulence": "light"}
    study = brief | {"runs": 40, "set": place | {key: str(files / name) for key, name in paths.items()}}
    expected = run(study, "local")

    monkeypatch.setattr(runner, "watch_files", lambda study: lambda: None)

    def disturb(done, total):
        if done == 0:
            files.rename(tmp_path / "gone")
            workers.extend(subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2))
        if done == 3:
            workers[0].send_signal(signal.SIGKILL)
        if done == total:
            (tmp_path / "gone").rename(files)

    workers = []
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0"
    ) as cluster:
        command = [sys.executable, "-m", "dask", "worker", cluster.scheduler_address, "--host", "127.0.0.1"]
        command += [
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--nthreads",
            "2",
            "--local-directory",
            str(tmp_path / "workers"),
        ]
        try:
            result = run(study, workers=None, scheduler=cluster.scheduler_address, progress=disturb)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    pd.testing.assert_frame_equal(result.runs, expected.runs, check_exact=True)
    assert set(result.runs["outcome"]) == {"no_impact"}
