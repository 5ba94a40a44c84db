import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from gcas.cli.app import app

METRES_PER_DEGREE = (110_574, 111_320)


@pytest.fixture(scope="session")
def holding():
    """A holding pattern on the equator at 1 Hz: straight legs and half turns, which a network can learn to time."""

    def fly(duration_s=1500, track_deg=0.0):
        time_s = np.arange(duration_s, dtype=float)
        course_rad = np.radians(track_deg + np.cumsum(6.0 * (time_s % 60 >= 30)))
        velocity_mps = 100 * np.exp(1j * course_rad)
        place_m = np.cumsum(velocity_mps) - velocity_mps / 2
        return pd.DataFrame(
            {
                "time_s": time_s,
                "latitude_deg": place_m.real / METRES_PER_DEGREE[0],
                "longitude_deg": place_m.imag / METRES_PER_DEGREE[1],
                "altitude_m": 1000 + time_s / 10,
                "ground_speed_mps": 100.0,
                "track_deg": np.degrees(course_rad) % 360,
            }
        )

    return fly


@pytest.fixture(scope="session")
def command():
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout
