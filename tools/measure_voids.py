"""Cut round holes all over each bundled terrain, and compare their fill with what was there."""

from itertools import product

import numpy as np

from gcas.scenario.terrain import TerrainSettings
from gcas.world.terrain import Terrain, open_terrain
from gcas.world.terrain.tiles import ArrayTile
from measured import write_measured

METHOD = "Round holes are cut all over each bundled terrain, and their fill is compared with the ground that was there."

if __name__ == "__main__":
    table = [("Terrain", "Radius of the holes", "Posts cut out", "Filled too low", "Median excess")]
    for radius_m, name in product((100, 300, 1000), ("sierra", "cumberland")):
        (tile,) = open_terrain(TerrainSettings(source=name)).tiles
        true_m = tile.read(tile.grid.box).heights_m
        rows, columns = np.indices(true_m.shape)
        across_m, down_m = (
            posts * spacing_m % (5 * radius_m) - 2.5 * radius_m
            for posts, spacing_m in zip((columns, rows), tile.grid.spacing_m, strict=True)
        )
        cut = np.pad(np.hypot(across_m, down_m)[1:-1, 1:-1] <= radius_m, 1)
        holed = Terrain(name, [ArrayTile(tile.grid, np.where(cut, np.nan, true_m))])
        excess_m = holed.heights_on(*tile.grid.place(columns[cut], rows[cut])) - true_m[cut]
        too_low = np.sum(~(excess_m > -0.01))
        table.append((f"`{name}`", f"{radius_m:,} m", f"{cut.sum():,}", too_low, f"{np.median(excess_m):.0f} m"))
    write_measured("voids", METHOD, table)
