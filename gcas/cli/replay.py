"""`gcas replay`."""

from pathlib import Path
from typing import Annotated

import typer

from gcas.cli import terrain as raster
from gcas.cli import tracks as shared
from gcas.cli.study_terminal import Out
from gcas.cli.terminal import RESULTS_FOLDER, AsJson, allow_import_paths, announcing_compilation


def replay(
    context: typer.Context,
    path: shared.TrackFile,
    source: Annotated[
        str, typer.Option("--terrain", metavar="SOURCE", help="A bundled name, a raster file or a folder of tiles.")
    ],
    profile: Annotated[str, typer.Option(help="The bundled aircraft or profile whose recovery is predicted.")] = "f16",
    predictor: Annotated[str, typer.Option(help="A predictor's name, or the folder of a model.")] = "kinematic",
    height_offset_m: Annotated[float, typer.Option(help="Add this to every height, as for the day's pressure.")] = 0.0,
    units: shared.FileUnits = "",
    aircraft: shared.Aircraft = None,
    crs: raster.Crs = None,
    height_unit: raster.Unit = None,
    band: raster.Band = None,
    geoid_height_m: raster.Geoid = None,
    void_height_m: raster.VoidHeight = None,
    sea_level_m: raster.SeaLevel = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Show the clearance of a recorded flight, and where the system would have warned or flown up."""
    from gcas.tracks.replay import replay as replay_track

    folder = shared.folder_with_room(out or RESULTS_FOLDER / f"{path.stem}-replay")
    allow_import_paths([predictor])
    predictor = str(Path(predictor).absolute()) if Path(predictor).name != predictor else predictor
    with announcing_compilation():
        ground = raster._open(context)
        track = shared.open_track(path, units, aircraft)
        found = replay_track(track, ground, profile=profile, predictor=predictor, height_offset_m=height_offset_m)
    shared.show(folder, found, as_json)
