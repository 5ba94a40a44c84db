"""The true ground and the onboard map, read in windows from any raster that GDAL knows."""

from gcas.world.terrain.extent import Extent
from gcas.world.terrain.onboard import OnboardMap, open_onboard_map
from gcas.world.terrain.sources import open_terrain
from gcas.world.terrain.terrain import Terrain

__all__ = ["Extent", "OnboardMap", "Terrain", "open_onboard_map", "open_terrain"]
