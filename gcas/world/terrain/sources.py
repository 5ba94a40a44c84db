"""From the `source` of a table to its terrain: a bundled name, a file, a folder or a zip archive."""

import zipfile
from functools import lru_cache
from pathlib import Path, PurePath
from threading import Lock

import numpy as np
from cachetools import LRUCache

from gcas.core import bundled
from gcas.core.errors import InputError, suggest
from gcas.core.settings import written_path
from gcas.scenario.terrain import BUNDLED_TERRAIN, RasterSettings, TerrainSettings
from gcas.world.terrain.companions import is_companion, without_companions
from gcas.world.terrain.enlarging import enlarged
from gcas.world.terrain.flat import Flat
from gcas.world.terrain.grid import TRUE_SIZE, WGS84, Enlargement, Grid
from gcas.world.terrain.terrain import Terrain
from gcas.world.terrain.tiles import ArrayTile, FileTile, Tile, scaled_heights_m

MOST_TILES = 30_000
TILE_SUFFIXES = (".tif", ".tiff", ".hgt", ".hgt.gz", ".dt0", ".dt1", ".dt2", ".asc", ".dem", ".img", ".bil", ".flt")

_Stamp = tuple[int, int, int] | None
_opened: LRUCache[object, tuple[Terrain, dict[Path, _Stamp]]] = LRUCache(8)
_opening = Lock()


def open_terrain(settings: TerrainSettings) -> Terrain:
    """The true ground. It is opened once in a process, and again if its files change."""
    return open_source(settings.source, settings, settings)


def open_source(source: str, reading: RasterSettings, ground: TerrainSettings) -> Terrain:
    """Any source, read as `reading` says and with the edges of `ground`."""
    if source == "flat":
        return _flat(ground.elevation_m, ground.scale)
    mirror = ground.beyond_edge == "mirror"
    path = bundled.TERRAIN / "sierra.tif" if source == "sierra" else written_path(source).absolute()
    enlargement = _enlargement(ground)
    stated = tuple(getattr(reading, name) for name in RasterSettings.model_fields)
    key = source, path, mirror, enlargement, stated
    with _opening:
        if key not in _opened or any(_stamp(file) != stamp for file, stamp in _opened[key][1].items()):
            tiles, watched = _open_tiles(source, path, reading)
            if ground.scale != 1:
                tiles = enlarged(tiles, enlargement)
            _opened[key] = Terrain(source, tiles, mirror), {file: _stamp(file) for file in watched}
        return _opened[key][0]


def _enlargement(ground: TerrainSettings) -> Enlargement:
    """The onboard map is enlarged about the middle of the true ground too, so that the two stay in register."""
    if ground.scale == 1:
        return TRUE_SIZE
    return Enlargement(ground.scale, *open_terrain(ground.model_copy(update={"scale": 1.0})).extent.middle_deg)


def _open_tiles(source: str, path: Path, reading: RasterSettings) -> tuple[list[Tile], list[Path]]:
    """The tiles, and the files and folders that a change to them would touch."""
    if source == "cumberland":
        return [_cumberland()], []
    if not source or not path.exists():
        table = "terrain" if isinstance(reading, TerrainSettings) else "map"
        raise InputError(
            f"{table}.source: {source!r} is not a local file, a folder or a bundled terrain. "
            f"{suggest(path.name.lower(), BUNDLED_TERRAIN)}"
        )
    if path.is_dir() and not (path / "hdr.adf").exists():  # an ArcInfo grid is a folder too
        files = sorted(file for file in path.rglob("*") if _is_tile(file, (*TILE_SUFFIXES, ".zip")))
        watched = [*files, *path.glob("**/")]
    else:
        files, watched = [path], [path, Path(f"{path}.aux.xml")]
    tiles = without_companions([FileTile(name, reading) for name in _tile_names(source, files)])
    if len(tiles) == 1:
        tiles[0].check()
    return [*tiles], [*watched, *(Path(file) for tile in tiles for file in tile.files)]


def _stamp(path: Path) -> _Stamp:
    try:
        state = path.stat()
    except OSError:
        return None
    return state.st_mtime_ns, state.st_ctime_ns, state.st_size


def _is_tile(path: PurePath, suffixes: tuple[str, ...]) -> bool:
    return path.name.lower().endswith(suffixes) and not path.name.startswith(".") and not is_companion(path)


def _tile_names(source: str, files: list[Path]) -> list[str]:
    """The names by which GDAL opens the tiles."""
    names = []
    for file in files:
        if file.suffix.lower() != ".zip":
            names.append(f"/vsigzip/{file}" if file.suffix.lower() == ".gz" else str(file))
            continue
        try:
            with zipfile.ZipFile(file) as archive:
                members = sorted(name for name in archive.namelist() if _is_tile(PurePath(name), TILE_SUFFIXES))
        except (zipfile.BadZipFile, OSError) as error:
            raise InputError(f"{file} is truncated or not a zip archive. Fetch it again. ({error})") from error
        names += [f"/vsizip/{file}/{member}" for member in members]
    if not names:
        raise InputError(f"{source} holds no terrain tiles. Their names must end in {', '.join(TILE_SUFFIXES)}.")
    if len(names) > MOST_TILES:
        raise InputError(f"{source} holds {len(names):,} tiles; the limit is {MOST_TILES:,}. Name a smaller folder.")
    return names


@lru_cache(maxsize=8)
def _flat(elevation_m: float, scale: float) -> Flat:
    return Flat(float(scaled_heights_m(np.array([elevation_m], np.float32), scale)[0]))


def _cumberland() -> ArrayTile:
    from matplotlib import get_data_path

    with np.load(Path(get_data_path()) / "sample_data" / "jacksboro_fault_dem.npz") as sample:
        heights_m = sample["elevation"].astype(np.float32)
        # The sample's `ymin` is its north edge.
        transform = (sample["dx"], 0, sample["xmin"], 0, -sample["dy"], sample["ymin"])
    return ArrayTile(Grid.of_pixels(WGS84, transform, *heights_m.shape), heights_m)
