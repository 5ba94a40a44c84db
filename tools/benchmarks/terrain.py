"""What terrain costs a flight, from its set-up to runs over very large sources."""

import time
from functools import partial
from itertools import product

import numpy as np
import pyproj
import rasterio
import tomli_w

import gcas
from benchmarks.timing import command
from gcas.scenario.terrain import MapSettings, TerrainSettings
from gcas.world.terrain import open_onboard_map, open_terrain
from measured import write_measured

# On the line between UTM zones 31 and 32, and at a corner of the one-degree tiles.
LATITUDE_DEG, LONGITUDE_DEG = 45, 6
ZONES = {-1: "EPSG:32631", 1: "EPSG:32632"}
TILES = list(product(range(-10, 10), repeat=2))
"""How many tiles north and east of the start each has its south-west corner."""
RELIEF_POSTS = 2400
REACHES_M = 8000, 20_000
FLIGHTS = 400


def hills_m(latitudes_deg, longitudes_deg):
    return 1000 + 400 * np.sin(40 * latitudes_deg) * np.cos(30 * longitudes_deg)


def write_raster(path, crs, west, north, step, posts, with_relief):
    """A sparse GeoTIFF: all but empty on disk, except for any relief in its middle. The rest is flown as sea."""
    path.parent.mkdir(exist_ok=True)
    transform = rasterio.Affine(step, 0, west - step / 2, 0, -step, north + step / 2)
    storage = {"tiled": True, "sparse_ok": True, "compress": "deflate", "zlevel": 1}
    with rasterio.open(path, "w", "GTiff", posts, posts, 1, crs, transform, "int16", **storage) as raster:
        if with_relief:
            first = max((posts - RELIEF_POSTS) // 2, 0)
            offsets = step * np.arange(first, posts - first)
            to_degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
            longitudes, latitudes = to_degrees.transform(*np.meshgrid(west + offsets, north - offsets))
            raster.write(hills_m(latitudes, longitudes).round(), 1, window=((first, posts - first),) * 2)


def start_in(crs):
    return pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(LONGITUDE_DEG, LATITUDE_DEG)


def one_raster(folder, spacing_m):
    (x, y), half_m = start_in(ZONES[1]), 20_000 * spacing_m
    write_raster(folder / "map.tif", ZONES[1], x - half_m, y + half_m, spacing_m, 40_000, with_relief=True)


def degree_tiles(folder, own_grids=False, relief=range(-1, 1)):
    for index, (north, east) in enumerate(TILES):
        posts = 1201 + index * own_grids
        corner = LONGITUDE_DEG + east, LATITUDE_DEG + north + 1
        with_relief = north in relief and east in relief
        write_raster(folder / f"{index}.tif", "EPSG:4326", *corner, 1 / (posts - 1), posts, with_relief)


def zone_tiles(folder, side_m=30_000):
    for index, (north, east) in enumerate(TILES):
        crs = ZONES[1 if east >= 0 else -1]
        x, y = start_in(crs)
        # The two zones lean towards each other, so each reaches a little past their line.
        corner = x + east * side_m - np.sign(east + 0.5) * side_m / 10, y + (north + 1) * side_m
        write_raster(folder / f"{index}.tif", crs, *corner, 30, side_m // 30 + 1, {north, east} <= {-1, 0})


SOURCES = {
    "40,000 x 40,000 posts, 30 m apart": partial(one_raster, spacing_m=30),
    "40,000 x 40,000 posts, 10 m apart": partial(one_raster, spacing_m=10),
    "40,000 x 40,000 posts, 1 m apart": partial(one_raster, spacing_m=1),
    "400 tiles on one grid": degree_tiles,
    "400 tiles in two UTM zones": zone_tiles,
    "400 tiles, each on its own grid": partial(degree_tiles, own_grids=True),
}


def scenario(source, duration_s, **start):
    place = {"latitude_deg": LATITUDE_DEG, "longitude_deg": LONGITUDE_DEG, "heading_deg": 45, "airspeed_kcas": 450}
    return {"duration_s": duration_s, "terrain": {"source": str(source), "void_height_m": 0}, "start": place | start}


def dive(source, **place):
    return scenario(source, 25, altitude_agl_m=1500, flight_path_deg=-30, **place)


def cost(name, table, folder):
    """That of `gcas NAME` on a file of this table."""
    (file := folder / f"{name}.toml").write_text(tomli_w.dumps(table))
    return command(name, file, "--out", folder / name)


def size(folder):
    sierra = dive("sierra", latitude_deg=37.44, longitude_deg=-119.25)
    sierra_s, peak_mb = min(cost("run", sierra, folder) for _ in range(2))
    rows = [("Source", "Time beyond `sierra`", "Peak memory"), ("`sierra`", "", f"{peak_mb:.0f} MB")]
    for index, (name, write) in enumerate(SOURCES.items()):
        write(source := folder / str(index))
        time_s, peak_mb = cost("run", dive(source), folder)
        rows.append((name, f"{time_s - sierra_s:+.1f} s", f"{peak_mb:.0f} MB"))
        if index == 0:
            peak_mb = cost("study", {"scenario": dive(source), "runs": 8}, folder).peak_mb
            rows.append(("The largest process of a study over it", "", f"{peak_mb:.0f} MB"))
    method = "`gcas run` flies a 25 s dive over sparse GeoTIFFs with hills round the start, where four tiles meet."
    write_measured("terrain-size", method, rows)


def long_flight(folder):
    """Half an hour to the north-east, with the ground beneath checked against the formula that made the tiles."""
    degree_tiles(folder / "tiles", relief=range(-1, 5))
    time_s, peak_mb = cost("run", scenario(folder / "tiles", 1800, altitude_msl_m=1600), folder)
    flight = gcas.load_recording(folder / "run")
    latitudes, longitudes, found_m = (
        flight.columns[name] for name in ("latitude_deg", "longitude_deg", "terrain_msl_m")
    )
    tiles = len(set(zip(np.floor(latitudes), np.floor(longitudes), strict=True)))
    print(f"{flight.summary['outcome']} in {flight.distance_m[-1] / 1000:.0f} km over {tiles} tiles")
    print(f"the ground is at most {np.abs(found_m - hills_m(latitudes, longitudes)).max():.2f} m from the formula")
    print(f"{time_s:.0f} s, {peak_mb:.0f} MB; the report is {(folder / 'run/report.html').stat().st_size / 1e6:.1f} MB")


def set_up_ms(ground, reach_m):
    """The mean processor time to open a terrain and cut both patches, at a new place for each flight."""
    rng, errors = np.random.default_rng(0), MapSettings(error_sigma_m=9.7)
    places = [open_terrain(ground).interior_point(*shares) for shares in rng.random((FLIGHTS + 1, 2))]
    began_s = None
    for place in places:
        open_terrain(ground).require_inside(*place)
        for source in (open_terrain(ground), open_onboard_map(ground, errors, rng)):
            source.patch_at(*place, reach_m)
        began_s = began_s or time.process_time()
    return 1000 * (time.process_time() - began_s) / FLIGHTS


def set_up(folder):
    grounds = {
        "`sierra`": TerrainSettings(source="sierra"),
        "`sierra`, mirrored": TerrainSettings(source="sierra", beyond_edge="mirror"),
    }
    for degrees, arc_seconds in ((1, 3), (1, 1), (5, 3)):
        path, step_deg = folder / f"{degrees}-{arc_seconds}.tif", arc_seconds / 3600
        posts = round(degrees / step_deg) + 1
        write_raster(path, "EPSG:4326", LONGITUDE_DEG, LATITUDE_DEG + 1, step_deg, posts, with_relief=True)
        grounds[f"A {degrees}° tile of {arc_seconds}″ posts"] = TerrainSettings(source=str(path), void_height_m=0)
    method = (
        "The time to open a terrain that the process has read before, and to cut the true ground and an onboard map "
        f"with SRTM-grade errors, as the mean of {FLIGHTS} starts at random places."
    )
    header = "Source", *(f"Ground within {reach_m // 1000} km" for reach_m in REACHES_M)
    rows = [(name, *(f"{set_up_ms(it, reach_m):.1f} ms" for reach_m in REACHES_M)) for name, it in grounds.items()]
    write_measured("terrain-set-up", method, [header, *rows])


def large_terrain(scratch):
    set_up(scratch)
    size(scratch)
    long_flight(scratch)
