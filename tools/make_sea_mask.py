"""Write terrain/open_sea.npz from the GLOBE land mask. It needs `pip install global-land-mask` and 2 GB of memory."""

import numpy as np
from global_land_mask import globe

from gcas.world.terrain.sea_floor import CELLS_PER_DEG, OPEN_SEA

GLOBE_CELLS_PER_DEG = 120

if __name__ == "__main__":
    middles_deg = (np.arange(360 * GLOBE_CELLS_PER_DEG) + 0.5) / GLOBE_CELLS_PER_DEG
    side = GLOBE_CELLS_PER_DEG // CELLS_PER_DEG
    rows = [
        globe.is_ocean(*np.meshgrid(latitudes_deg, middles_deg - 180)).reshape(-1, side * side).all(axis=1)
        for latitudes_deg in 90 - middles_deg[: middles_deg.size // 2].reshape(-1, side)
    ]
    np.savez_compressed(OPEN_SEA, bits=np.packbits(rows, axis=1))
