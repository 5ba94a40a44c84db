"""Scaling a terrain in all three axes."""

import numpy as np

from gcas.core.errors import InputError
from gcas.world.terrain.grid import ELLIPSOID, Enlargement
from gcas.world.terrain.mosaic import MOST_POSTS_READ_WHOLE
from gcas.world.terrain.tiles import Tile, scaled_heights_m

# This far out, the curve of the Earth changes a slope by under 2%.
FARTHEST_FROM_MIDDLE_M = 2_000_000.0


def enlarged(tiles: list[Tile], enlargement: Enlargement) -> list[Tile]:
    """Ground that grows too tall is refused at once or, on a map too large to read whole, when it is first read."""
    latitudes, longitudes = np.stack([tile.grid.outline(tile.grid.box, 3) for tile in tiles], axis=1)
    middle = np.full_like(longitudes, enlargement.longitude_deg), np.full_like(latitudes, enlargement.latitude_deg)
    farthest_m = np.nanmax(ELLIPSOID.inv(*middle, longitudes, latitudes)[2]) * max(enlargement.scale, 1)
    if farthest_m > FARTHEST_FROM_MIDDLE_M:
        raise InputError(
            f"terrain.scale = {enlargement.scale:g}: the map would reach {farthest_m / 1000:,.0f} km from the middle "
            f"of the terrain; the limit is {FARTHEST_FROM_MIDDLE_M / 1000:,.0f} km. Cut out the area that you need."
        )
    if sum(tile.grid.box.size for tile in tiles) <= MOST_POSTS_READ_WHOLE:
        heights_m = (
            tile.read(box.overlap(tile.grid.box)).heights_m for tile in tiles for box in tile.grid.box.blocks(2048)
        )
        extremes_m = [extreme.reduce(part_m, axis=None) for part_m in heights_m for extreme in (np.fmin, np.fmax)]
        scaled_heights_m(np.array(extremes_m), enlargement.scale)
    return [tile.enlarged(enlargement) for tile in tiles]
