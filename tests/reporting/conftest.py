import dataclasses
import shutil

import numpy as np
import pytest

import gcas
from gcas.reporting.run.ground import TerrainPatch

AWKWARD_TITLE = 'a, b|c\\ $\\frac{ </script><b id="injected">&amp; [red]\x1b[31m\n#9 日本'


@pytest.fixture(scope="session")
def dive():
    """Hits flat ground after 9.2 s with the system off. Its fly-up is commanded, so no error bound can move it."""
    start = {"latitude_deg": 10, "longitude_deg": 20, "altitude_agl_m": 1000, "airspeed_kcas": 400}
    table = {
        "title": AWKWARD_TITLE,
        "duration_s": 12,
        "terrain": {"source": "flat", "elevation_m": 100},
        "start": start | {"flight_path_deg": -30, "heading_deg": 90},
        "gcas": {"predictor": "kinematic", "command_flyup_at_s": 2},
    }
    return lambda overrides=None: gcas.load_scenario(table, overrides)


@pytest.fixture(scope="session")
def result(dive):
    return gcas.simulate(dive())


@pytest.fixture(scope="session")
def saved(result, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dive")
    result.save(folder)
    return folder


@pytest.fixture(scope="session")
def eventful(result):
    """The dive's recording, rewritten to hold one of everything that a report can tell of."""
    recording = result.recording
    time_s = recording.columns["time_s"]
    switch = {"time_s": 5.0, "escape": "steep_left", "load_factor_g": 7.0, "roll_direction": -1}
    way_out = {"escape": "ahead", "load_factor_g": 5.0, "roll_direction": 1, "switches": [switch]}
    summary = result.summary | {
        "flyups": [result.summary["flyups"][0] | way_out],
        "air": {
            "from_deg": 270.0,
            "speed_mps": 10.0,
            "turbulence": "light",
            "follows_terrain": True,
            "temperature_offset_c": 25.0,
        },
        "mismatch": {"lift_scale": 1.0, "drag_scale": 1.2, "thrust_scale": 0.85, "control_delay_s": 0.06},
        "faults": [{"kind": "altitude_step", "start_s": 1.0, "size_m": 60.0}],
        "height_disagreements": [{"start_s": 1.2, "end_s": 12.0, "size_m": 58.0, "found_by": "radar altimeter"}],
        "coasted_s": 1.0,
        "allowed_escapes": ["ahead", "steep_left"],
    }
    columns = recording.columns | {
        "clearance_m": np.where(time_s == 4, 22.46, recording.columns["clearance_m"]),
        "escape": (time_s >= 5).astype(int),
        "recovery_load_factor_g": np.where(time_s >= 5, 7.0, 5.0),
        "roll_direction": np.where(time_s >= 5, -1, 1),
        "coasting": (abs(time_s - 7.5) < 0.5).astype(int),
        "height_doubt_m": 58.0 * (time_s >= 1.2),
        "wind_east_mps": np.full(len(time_s), 10.0),
        "wind_down_mps": 4 * np.sin(time_s / 3),
    }
    summary["min_clearance_m"] = 22.46
    # Coarse ground is quicker to draw in software.
    ground = TerrainPatch(recording.ground.extent, recording.ground.heights_m[:9, :9], recording.ground.void[:9, :9])
    escapes = ["ahead", "steep_left"]
    return dataclasses.replace(recording, summary=summary, columns=columns, ground=ground, escapes=escapes)


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])


@pytest.fixture(scope="module")
def tab(browser):
    """The module fails if a page logs an error or asks for anything."""
    permissions = ["clipboard-read"]
    page, faults = browser.new_page(viewport={"width": 1000, "height": 800}, offline=True, permissions=permissions), []
    page.set_default_timeout(60_000)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.endswith("/report.html") or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
