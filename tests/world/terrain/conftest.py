import numpy as np
import pyproj
import pytest
import rasterio
from rasterio.transform import Affine

import gcas
from gcas.scenario.terrain import TerrainSettings
from gcas.world.terrain import open_terrain


@pytest.fixture
def write(tmp_path):
    """Write a raster whose first post lies at (x, y), with rows running south unless a transform is given."""

    def write(name, values, x=10.0, y=46.0, step=0.001, crs="EPSG:4326", band=None, tags=None, mask=None, **profile):
        values = np.asarray(values)
        bands = values.reshape(-1, *values.shape[-2:])
        dx, dy = np.broadcast_to(step, 2)
        profile = {"driver": "GTiff", "transform": Affine(dx, 0, x - dx / 2, 0, -dy, y + dy / 2)} | profile
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        count, height, width = bands.shape
        with rasterio.open(
            path, "w", count=count, height=height, width=width, dtype=values.dtype, crs=crs, **profile
        ) as file:
            file.write(bands)
            file.update_tags(**tags or {})
            for attribute, value in (band or {}).items():
                setattr(file, attribute, [value])
            if mask is not None:
                file.write_mask(mask)
        return path

    return write


@pytest.fixture(scope="session")
def terrain_of():
    return lambda source, **keys: open_terrain(TerrainSettings(source=str(source), **keys))


@pytest.fixture
def hills():
    """Rough ground of 60 x 80 posts, in whole metres."""
    return np.random.default_rng(1).integers(900, 1100, (60, 80)).astype("int16")


@pytest.fixture(scope="session")
def to_degrees():
    """From (x, y) in a CRS to (latitude, longitude), straight from PROJ."""
    return lambda crs, x, y: pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(x, y)[::-1]


@pytest.fixture(scope="session")
def flown_m():
    """Heights as the loop reads them: each through the patch at its own point."""

    def flown_m(terrain, latitudes, longitudes, reach_m=3000):
        points = np.broadcast(latitudes, longitudes)
        return np.reshape([terrain.patch_at(*point, reach_m).height_m(*point) for point in points], points.shape)

    return flown_m


@pytest.fixture(scope="session")
def dive():
    """Fly an unconscious pilot's dive and return the result."""

    def dive(terrain, latitude_deg, longitude_deg, enabled=True, **start):
        scenario = {
            "duration_s": 16,
            "terrain": terrain | {"source": str(terrain["source"])},
            "start": {"latitude_deg": latitude_deg, "longitude_deg": longitude_deg, "heading_deg": 0}
            | {"airspeed_kcas": 350, "flight_path_deg": -45}
            | (start or {"altitude_agl_m": 1200}),
            "pilot": [{"fly": "unconscious"}],
            "gcas": {"predictor": "kinematic", "enabled": enabled},
        }
        return gcas.simulate(gcas.load_scenario(scenario))

    return dive
