"""`gcas terrain`: check how a source is read before flying over it."""

import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from gcas.cli.terminal import RESULTS_FOLDER, AsJson, plain, print_json
from gcas.core.errors import InputError

if TYPE_CHECKING:
    from gcas.world.terrain import Terrain

app = typer.Typer(help="Inspect terrain.", no_args_is_help=True)

DEFAULT_OUT = RESULTS_FOLDER / "terrain"
MOST_POSTS = 20_000_000_000
_PROGRESS_EVERY_S = 3.0

Source = Annotated[str, typer.Argument(help="A bundled name, a raster file, or a folder or zip archive of tiles.")]
Crs = Annotated[str | None, typer.Option(help="The coordinate system, such as EPSG:4326, if the file lacks it.")]
Unit = Annotated[Literal["m", "ft", "us-ft"] | None, typer.Option(help="The heights' unit, if the file lacks it.")]
Band = Annotated[int | None, typer.Option(help="The number of the band that holds heights, if there are several.")]
Geoid = Annotated[float | None, typer.Option(help="For ellipsoidal heights: the geoid's height above the ellipsoid.")]
VoidHeight = Annotated[float | None, typer.Option(help="The height of every void, such as 0 where voids are sea.")]
SeaLevel = Annotated[float | None, typer.Option(help="Raise lower ground, such as the sea floor, to this height.")]
Scale = Annotated[float, typer.Option(help="Enlarge the ground this many times, as terrain.scale does.")]


@app.command()
def info(
    context: typer.Context,
    source: Source,
    out: Annotated[
        Path | None, typer.Option(help=f"The folder for the relief. By default {DEFAULT_OUT}; with --json, none.")
    ] = None,
    crs: Crs = None,
    height_unit: Unit = None,
    band: Band = None,
    geoid_height_m: Geoid = None,
    void_height_m: VoidHeight = None,
    sea_level_m: SeaLevel = None,
    scale: Scale = 1.0,
    as_json: AsJson = False,
) -> None:
    """Show the extent, spacing, heights and voids of a source, and draw its relief."""
    from gcas.world.terrain.header import crs_name
    from gcas.world.terrain.survey import survey

    if source == "flat":
        raise InputError(
            '"flat" is level everywhere, at terrain.elevation_m. Name a source with relief, like "sierra".'
        )
    terrain = _open(context)
    posts = sum(tile.grid.box.size for tile in terrain.tiles)
    if posts > MOST_POSTS:
        raise InputError(
            f"{source} has {posts:,} posts, and `info` reads every one; the limit is {MOST_POSTS:,}. "
            "Name a part of it, or check single points with `gcas terrain height`. A flight has no such limit."
        )
    found, preview = survey(terrain, _progress(posts))
    folder = out or (None if as_json else DEFAULT_OUT)
    facts = {
        "format": 1,
        "source": source,
        "tiles": len(terrain.tiles),
        "crs": list(dict.fromkeys(crs_name(mosaic.grid.crs) for mosaic in terrain.mosaics)),
        "extent": asdict(terrain.extent),
        "spacing_m": [round(spacing_m, 2) for spacing_m in terrain.mosaics[0].grid.spacing_m],
        "posts": posts,
        **asdict(found),
        "relief": str(_save_relief(preview, folder, found.voids > 0)) if folder else None,
    }
    if as_json:
        print_json(facts)
    else:
        typer.echo(plain(_describe(facts, str(terrain.extent))))


@app.command()
def height(
    context: typer.Context,
    source: Source,
    lat: Annotated[float, typer.Option(help="Degrees north, WGS 84.")],
    lon: Annotated[float, typer.Option(help="Degrees east, WGS 84.")],
    crs: Crs = None,
    height_unit: Unit = None,
    band: Band = None,
    geoid_height_m: Geoid = None,
    void_height_m: VoidHeight = None,
    sea_level_m: SeaLevel = None,
    scale: Scale = 1.0,
    as_json: AsJson = False,
) -> None:
    """Show the height of the ground at one point."""
    if not (abs(lat) <= 90 and abs(lon) <= 360):
        raise InputError(f"--lat {lat} --lon {lon}: latitude runs from -90 to 90 and longitude from -180 to 180.")
    terrain = _open(context)
    height_m = terrain.height_m(lat, lon)
    if as_json:
        print_json({"height_m": None if height_m is None else round(height_m, 3)})
    elif height_m is not None:
        typer.echo(f"{height_m:.1f} m above mean sea level")
    elif terrain.sample(lat, lon)[1]:
        typer.echo(f"unknown: the source has a void here. A run takes it as {terrain.heights_on(lat, lon):.0f} m.")
    else:
        typer.echo(f"unknown: off the map, which spans {terrain.extent}.")


def _open(context: typer.Context) -> "Terrain":
    """Each option that is named after a key of [terrain] sets that key."""
    from pydantic import ValidationError

    from gcas.scenario.terrain import TerrainSettings
    from gcas.world.terrain import open_terrain

    table = {name: value for name, value in context.params.items() if name in TerrainSettings.model_fields}
    try:
        settings = TerrainSettings.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"--{str(first['loc'][0]).replace('_', '-')}: {first['msg']}.") from error
    return open_terrain(settings)


def _progress(total_posts: int) -> Callable[[int], None]:
    """A line on standard error every few seconds, which shows in a log as well as on a terminal."""
    read_posts, shown_s = 0, time.monotonic()

    def advance(posts: int) -> None:
        nonlocal read_posts, shown_s
        read_posts += posts
        if time.monotonic() - shown_s >= _PROGRESS_EVERY_S:
            shown_s = time.monotonic()
            typer.echo(f"Read {read_posts / total_posts:.1%} of {total_posts:,} posts", err=True)

    return advance


def _save_relief(terrain: "Terrain", folder: Path, has_voids: bool) -> Path:
    from gcas.reporting.relief import relief_figure

    name = Path(terrain.name).resolve().name
    path = folder / f"{name}-relief.png"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        relief_figure(terrain, name, has_voids).savefig(path, bbox_inches="tight")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another folder with --out.") from error
    return path


def _describe(facts: dict[str, Any], extent: str) -> str:
    rows = {
        "Source": facts["source"],
        "Posts": f"{facts['posts']:,}" + (f" in {facts['tiles']:,} tiles" if facts["tiles"] > 1 else ""),
        "CRS": ", ".join(facts["crs"]),
        "Extent": extent,
        "Spacing": "{:.1f} m between columns, {:.1f} m between rows".format(*facts["spacing_m"]),
        "Heights": "none known",
        "Voids": f"{facts['voids']:,} posts ({facts['voids'] / facts['posts']:.2%})" if facts["voids"] else "none",
    }
    if highest := facts["highest"]:
        rows["Heights"] = (
            f"{facts['lowest_m']:,.0f} to {highest['height_m']:,.0f} m, "
            f"highest at {highest['latitude_deg']:.4f}, {highest['longitude_deg']:.4f}"
        )
    if facts["implausible"]:
        rows["Voids"] += f", of which {facts['implausible']:,} hold an implausible height that the file does not flag"
    if facts["relief"]:
        rows["Relief"] = facts["relief"]
    return "\n".join(f"{label:<9}{text}" for label, text in rows.items())
