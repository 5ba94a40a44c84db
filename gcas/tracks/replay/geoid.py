"""How far mean sea level lies above the WGS 84 ellipsoid.

The grid is EGM96 (NGA and NASA, public domain), thinned to half a degree by tools/write_geoid.py.
"""

from pathlib import Path

import numpy as np
from scipy.ndimage import map_coordinates

from gcas.core.compiled import Floats

GRID_FILE = Path(__file__).with_name("egm96.npz")
HEIGHT_STEP_M, _SPACING_DEG = 0.5, 0.5


def geoid_heights_m(latitudes_deg: Floats, longitudes_deg: Floats) -> Floats:
    """The geoid's height at each place, which is subtracted from an ellipsoidal height to give one above sea level."""
    with np.load(GRID_FILE) as grid:
        heights_m = grid["steps"] * HEIGHT_STEP_M
    places = np.array([latitudes_deg + 90, (longitudes_deg + 180) % 360]) / _SPACING_DEG
    return np.asarray(map_coordinates(heights_m, places, order=1, mode="nearest"))
