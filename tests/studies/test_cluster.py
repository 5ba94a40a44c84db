import importlib
import os
import socket

import numpy as np
import pandas as pd
import pytest
import rasterio
import rasterio.shutil

import gcas
from gcas.studies.cargo import Cargo, relocated
from gcas.studies.rows import fly_case

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="makes symbolic links")


def write_tile(path, west_deg, height_m):
    path.parent.mkdir(exist_ok=True)
    place = rasterio.Affine(0.02, 0, west_deg, 0, -0.02, 10.5)
    with rasterio.open(path, "w", "GTiff", 50, 50, 1, "EPSG:4326", place, "float32") as tile:
        tile.write(np.full((50, 50), height_m, "float32"), 1)


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "processes": False}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as started:
        yield started


@pytest.fixture
def linked(brief, tmp_path):
    """A study that flies over a tile which is a link, in a folder that has a real one too."""
    write_tile(tmp_path / "store" / "a.tif", 19.5, 700)
    write_tile(tmp_path / "tiles" / "b.tif", 20.5, 100)
    (tmp_path / "tiles" / "a.tif").symlink_to(tmp_path / "store" / "a.tif")
    return brief | {"runs": 2, "set": {"terrain.source": str(tmp_path / "tiles")}}


def test_linked_tiles_and_a_users_predictor_reach_a_worker(linked, run, cluster, register, arc):
    register("mine", importlib.import_module("arc").Arc)
    study = linked | {"predictors": ["mine"]}
    there = run(study, "there", workers=None, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(there.runs, run(study, "here").runs, check_exact=True)
    assert set(there.runs["outcome"]) == {"no_impact"}


def test_a_mosaic_travels_with_its_sources(linked, tmp_path):
    rasterio.shutil.copy(tmp_path / "store" / "a.tif", tmp_path / "tiles" / "all.vrt", driver="VRT")
    study = gcas.load_study(linked, {"terrain.source": str(tmp_path / "tiles" / "all.vrt")})
    expected, cargo = fly_case(study, 0), Cargo(study)
    (tmp_path / "store").rename(tmp_path / "gone")
    copies = cargo.unload(tmp_path / "worker")
    cargo.check(copies)
    assert fly_case(relocated(study, copies), 0) == expected


def test_a_worker_with_other_ground_is_refused(linked, tmp_path):
    cargo = Cargo(gcas.load_study(linked))
    copies = cargo.unload(tmp_path / "worker")
    write_tile(next((tmp_path / "worker").rglob("tiles/a.tif")), 19.5, 701)
    with pytest.raises(gcas.InputError, match="a worker lacks this machine's terrain"):
        cargo.check(copies)


def test_a_scheduler_that_does_not_answer_gets_a_message(brief, run, monkeypatch):
    monkeypatch.setattr("gcas.studies.cluster._CONNECT_S", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(gcas.InputError, match="no Dask scheduler"):
        run(brief, workers=None, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_a_scheduler_that_is_lost_gets_a_message_and_the_rows_are_kept(brief, run, cluster, monkeypatch, tmp_path):
    def end_the_scheduler(done, total):
        if done == 1:
            cluster.close()

    monkeypatch.setattr("gcas.studies.cluster._CONNECT_S", 1)
    with pytest.raises(ConnectionError, match="The same command carries on"):
        run(brief | {"runs": 400}, workers=None, scheduler=cluster.scheduler_address, progress=end_the_scheduler)
    assert pd.read_parquet(tmp_path / "out" / "parts")["case"][0] == 0
