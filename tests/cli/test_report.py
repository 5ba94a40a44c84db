import json
import shutil

import pytest
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.reporting.run import files
from gcas.world.world import World

GRID = "ncols 3\nnrows 3\nxllcenter 19.9\nyllcenter 9.9\ncellsize 0.1\n100 200 300\n50 100 400\n5 6 7\n"


def report(*words):
    return CliRunner().invoke(app, ["report", *map(str, words)], catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The results of a run whose terrain file has since gone."""
    folder = tmp_path_factory.mktemp("stored")
    (folder / "hill.asc").write_text(GRID)
    start = {"latitude_deg": 10, "longitude_deg": 20, "altitude_agl_m": 900, "airspeed_kcas": 400}
    scenario = {
        "duration_s": 3,
        "terrain": {"source": str(folder / "hill.asc"), "crs": "EPSG:4326"},
        "start": start,
        "gcas": {"predictor": "kinematic", "command_flyup_at_s": 1},
    }
    gcas.simulate(scenario).save(folder / "out")
    (folder / "hill.asc").unlink()
    return folder / "out"


@pytest.fixture
def folder(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "copy")


def test_everything_is_drawn_again_the_same_without_flying_or_terrain(stored, folder, monkeypatch):
    monkeypatch.delattr(World, "advance")
    for name in files.DRAWN_FILES:
        (folder / name).unlink()
    assert len(json.loads(report(folder, "--json"))["files"]) == len(files.DRAWN_FILES)
    assert all((folder / file.name).read_bytes() == file.read_bytes() for file in stored.iterdir())


def test_figures_for_a_paper_in_aviation_units(folder, monkeypatch):
    monkeypatch.setattr(files, "KINDS", ["profile"])
    report(folder, "--figures", "svg", "--figures", "PDF", "--units", "aviation")
    assert (folder / "profile.pdf").read_bytes().startswith(b"%PDF")
    assert "Altitude (ft)" in (folder / "profile.svg").read_text(encoding="utf-8")
    assert "ft above the ground" in (folder / "report.html").read_text(encoding="utf-8")
    assert (folder / "summary.json").exists()


def test_a_folder_without_results_is_refused_and_left_alone(tmp_path):
    for path in (tmp_path, tmp_path / "missing"):
        with pytest.raises(gcas.InputError, match=r"no readable summary\.json"):
            report(path)
    assert not list(tmp_path.iterdir())


def test_a_damaged_recording_leaves_the_old_report(stored, folder):
    (folder / "recording.npz").write_text("damaged")
    with pytest.raises(gcas.InputError, match="Fly it again"):
        report(folder)
    assert (folder / "report.html").read_bytes() == (stored / "report.html").read_bytes()
