from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from gcas.tracks import read_track


def _flight(
    duration_s=300, step_s=1.0, speed_mps=200.0, turn_deg_s=0.0, climb_mps=0.0, longitude_deg=8.0, track_deg=40.0
):
    """An exact flight at sea-level scale, stepped along geodesics by PROJ."""
    time_s = np.arange(round(duration_s / step_s)) * step_s
    points, geod = [(longitude_deg, 47.0)], Geod(ellps="WGS84")
    for moment_s in time_s[:-1]:
        chord_m = speed_mps * step_s * np.sinc(turn_deg_s * step_s / 360)
        points.append(geod.fwd(*points[-1], track_deg + turn_deg_s * (moment_s + step_s / 2), chord_m)[:2])
    return pd.DataFrame(
        {
            "time_s": time_s,
            "latitude_deg": [point[1] for point in points],
            "longitude_deg": [point[0] for point in points],
            "altitude_m": 2000 + climb_mps * time_s,
            "ground_speed_mps": speed_mps,
            "track_deg": (track_deg + turn_deg_s * time_s) % 360,
            "vertical_rate_mps": climb_mps,
        }
    )


@pytest.fixture(scope="session")
def flight():
    return _flight


@pytest.fixture(scope="session")
def real_track():
    folder = Path(__file__).parents[3] / "shared" / "data" / "tracks"
    if not folder.is_dir():
        pytest.skip("the recorded flights are not here")
    return lambda name: read_track(next(folder.glob(f"*{name}*")), "ft,kt,fpm" if name == "citation" else "")


@pytest.fixture(scope="session")
def case():
    return lambda name: Path(__file__).parent / "cases" / f"{name}.csv"


@pytest.fixture
def read(tmp_path):
    def read(content, name="flight.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_track(path, **options)

    return read
