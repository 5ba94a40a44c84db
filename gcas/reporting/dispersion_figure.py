"""A study's first cases, dispersed over the terrain."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gcas.core.errors import InputError
from gcas.reporting.relief import draw_relief
from gcas.reporting.style import BLUE, INK, SI, VERMILION, Units, literal, new_figure, styled
from gcas.studies.cases import arms_of, draw_case, scenario_of
from gcas.studies.results import StudyResult
from gcas.world.terrain import Extent, open_terrain
from gcas.world.terrain.grid import degrees_per_metre

_BORDER_M = 1000.0


@styled
def paths_figure(result: StudyResult, units: Units = SI, arm: int | None = None) -> Figure:
    """The paths of one arm, by default the last, from above and against time."""
    arm = int(result.paths["arm"].max()) if arm is None else arm
    points = result.paths[result.paths["arm"] == arm].copy()
    first_deg = points["longitude_deg"].iloc[0]
    points["longitude_deg"] = first_deg + (points["longitude_deg"] - first_deg + 180) % 360 - 180
    points["clearance"] = units.height(points["altitude_msl_m"] - points["terrain_msl_m"])
    impacts = result.arm(arm, "outcome")["outcome"] == "impact"

    figure = new_figure(11, 5)
    above, side = figure.subplots(1, 2)
    _draw_ground(above, result, arm, points)
    for case, path in points.groupby("case"):
        flying_up = path["flyup_active"] | path["flyup_active"].shift(fill_value=False)
        for axes, (x, y) in ((above, ("longitude_deg", "latitude_deg")), (side, ("time_s", "clearance"))):
            axes.plot(path[x], path[y], color=BLUE, linewidth=0.6, alpha=0.7)
            axes.plot(path[x], path[y].where(flying_up), color=VERMILION, linewidth=1.2)
            if impacts.get(case):
                axes.plot(path[x].iloc[-1], path[y].iloc[-1], "x", color=INK, clip_on=False)
    above.set(title=f"The first {points['case'].nunique()} cases")
    side.set(xlabel="Time (s)", ylabel=units.height.label("Clearance"), ylim=(0, None))
    side.set(title=literal(result.typed_summary.results[arm].label, 60))
    handles = [
        Line2D([], [], color=BLUE),
        Line2D([], [], color=VERMILION),
        Line2D([], [], color=INK, marker="x", ls=""),
    ]
    figure.legend(handles, ["Pilot", "Fly-up", "Impact"], loc="outside lower center", ncols=3)
    figure.suptitle(literal(result.typed_summary.title))
    return figure


def _draw_ground(axes: Axes, result: StudyResult, arm: int, points: pd.DataFrame) -> None:
    """No relief is drawn where the cases fly over different ground, or where its file has since gone."""
    study, corners = result.study, points[["latitude_deg", "longitude_deg"]].agg(["min", "max"]).to_numpy()
    per_metre = np.array(degrees_per_metre(corners[:, 0].mean()))
    half_deg = (_BORDER_M + 0.55 * max(np.ptp(corners, axis=0) / per_metre)) * per_metre
    (south, west), (north, east) = corners.mean(axis=0) - half_deg, corners.mean(axis=0) + half_deg
    try:
        scenario = scenario_of(study, draw_case(study, int(points["case"].iloc[0])), arms_of(study)[arm])
        if scenario.terrain.source != "flat" and "terrain.source" not in study.drawn:
            draw_relief(axes, open_terrain(scenario.terrain), Extent(south, north, west, east))
            axes.images[0].set_alpha(0.55)  # so that thin paths stand out
            return
    except InputError:
        pass
    axes.set(xlabel="Longitude (°)", ylabel="Latitude (°)", xlim=(west, east), ylim=(south, north))
    axes.ticklabel_format(useOffset=False)
    axes.locator_params(nbins=5)
