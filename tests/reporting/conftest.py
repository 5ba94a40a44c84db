import pytest

import gcas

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
