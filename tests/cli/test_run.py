import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gcas.cli.app import main
from gcas.reporting.run import files

DIVE = """
# A comment that must survive.
title = "[red]A dive\\u001b[31m\\nover two lines"
duration_s = 11
terrain.source = "flat"
gcas = { predictor = "kinematic", command_flyup_at_s = 2 }
start = { latitude_deg = 10, longitude_deg = 20, altitude_agl_m = 1000, airspeed_kcas = 400, flight_path_deg = -30 }
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command line beside dive.toml, and return its exit status, output and errors."""
    (tmp_path / "dive.toml").write_text(DIVE)
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["gcas", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_the_verdict_and_files_outlast_bad_input_and_a_full_disk(command, monkeypatch):
    status, verdict, _ = command("run dive.toml --set sensors.dropouts=[{start_s=0,duration_s=1}]")
    assert status == 0
    assert verdict.startswith("[red]A dive [31m over two lines (F-16, flat terrain, kinematic predictor)\nNo impact")
    assert "With the system off, it hits the ground at" in verdict
    assert "Caution: The system stood down for 1.0 s" in verdict
    before = contents("gcas-results/dive")
    assert set(files.RUN_FILES) < set(before)

    for mistake in ("wind.sped_kt=5", "gcas.predictor=kinematik", "terrain.source=gone.tif"):
        status, printed, complaint = command(f"run dive.toml --json --set {mistake}")
        assert (status, printed, complaint.count("\n")) == (2, "", 1)

    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(files, "run_figure", disk_full)
    assert command("run dive.toml --set seed=2")[0] == 1
    assert contents("gcas-results/dive") == before


def test_a_moved_folder_repeats_its_run_without_the_original_draws(command):
    np.save("draws.npy", np.random.default_rng(3).standard_normal((50, 5)))
    _, printed, _ = command(
        "run dive.toml --out first --json --set wind.turbulence=severe --set wind.draws_file=draws.npy"
    )
    before = contents("first")
    assert json.loads(printed) == json.loads(before["summary.json"])
    Path("draws.npy").unlink()
    Path("first").rename("moved")
    assert command("run moved/scenario.toml --out moved --json")[:2] == (0, printed)
    after = contents("moved")
    assert all(after[name] == before[name] for name in ("trajectory.csv", "wind_draws.npy"))


def test_a_users_own_scenario_is_not_written_over(command):
    Path("dive.toml").rename("scenario.toml")
    status, _, complaint = command("run scenario.toml --out .")
    assert (status, contents(".")) == (2, {"scenario.toml": DIVE.encode()})
    assert "already holds scenario.toml" in complaint
    assert command("run scenario.toml --out scenario.toml")[0] == 2


def test_bad_input_leaves_no_folder_behind(command):
    assert command("run dive.toml --set terrain.source=sierra")[0] == 2
    assert not Path("gcas-results").exists()


def test_help_loads_no_numerical_library():
    check = "import sys, gcas.cli.app; sys.exit(bool({'numpy', 'pydantic', 'jinja2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
