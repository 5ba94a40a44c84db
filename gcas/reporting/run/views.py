"""The flight over its terrain, from above and in three dimensions."""

import math
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LightSource, to_rgba
from matplotlib.ticker import MaxNLocator
from numpy.lib.stride_tricks import sliding_window_view

from gcas.core.compiled import Floats
from gcas.reporting.relief import VOID_COLOUR, draw_relief, height_scale
from gcas.reporting.run import marks
from gcas.reporting.run.recording import Columns, Recording
from gcas.reporting.style import BLUE, INK, Units

Projection = Callable[[Columns], tuple[Floats, Floats]]
"""From latitudes, longitudes and altitudes to the x and y of some axes."""

_TILT_RAD = math.radians(24)
_SKEW_RAD = math.radians(14)
_MESH_STRIDE = 2
_PLUMB_LINES = 110


def draw_map(axes: Axes, recording: Recording, units: Units) -> None:
    ground = recording.ground
    draw_relief(axes, ground, pixels=len(ground.heights_m))
    axes.autoscale(False)
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.set_title("From above" + " (magenta: no terrain data)" * bool(ground.void.any()))
    _draw_paths(axes, recording, lambda path: (ground.unwrapped(path["longitude_deg"]), path["latitude_deg"]))

    width = units.distance(np.ptp(ground.axes_m[0]))
    length = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, width)[1]
    axes.plot([0.04, 0.04 + length / width], [0.04, 0.04], color=INK, transform=axes.transAxes, **marks.ON_RELIEF)
    axes.text(0.04, 0.06, f"{length:g} {units.distance.symbol}", transform=axes.transAxes, **marks.ON_RELIEF)


def viewing_bearing_rad(recording: Recording) -> float:
    """The direction, anticlockwise from east, that should run left to right to show the flight best."""
    plan_m = np.array(recording.ground.east_north_m(*(recording.columns[f"{n}itude_deg"] for n in ("lat", "long"))))
    centred_m = plan_m - plan_m.mean(axis=1, keepdims=True)
    longest = np.linalg.eigh(centred_m @ centred_m.T)[1][:, -1]
    east, north = longest if longest @ centred_m[:, 0] <= 0 else -longest
    return math.atan2(north, east) - _SKEW_RAD


def draw_view(axes: Axes, recording: Recording) -> Projection:
    """A parallel projection, true to scale, with the paths drawn in front of any ground that would hide them."""
    ground, columns, bearing_rad = recording.ground, recording.columns, viewing_bearing_rad(recording)
    cosine, sine = math.cos(bearing_rad), math.sin(bearing_rad)

    def on_screen(east_m: Floats, north_m: Floats, up_m: Floats) -> tuple[Floats, Floats]:
        away_m = north_m * cosine - east_m * sine
        return east_m * cosine + north_m * sine, away_m * math.sin(_TILT_RAD) + up_m * math.cos(_TILT_RAD)

    def project(path: Columns) -> tuple[Floats, Floats]:
        return on_screen(*ground.east_north_m(path["latitude_deg"], path["longitude_deg"]), path["altitude_msl_m"])

    _draw_paths(axes, recording, project)
    x, y = project(columns)
    _, foot_y = project(columns | {"altitude_msl_m": columns["terrain_msl_m"]})
    rows = slice(None, None, len(x) // _PLUMB_LINES + 1)
    axes.vlines(x[rows], foot_y[rows], y[rows], color=BLUE, alpha=0.25, linewidth=0.6, zorder=1)
    axes.plot(x, foot_y, color=INK, alpha=0.4, linewidth=0.8, zorder=1)
    framed = axes.dataLim.frozen().padded(0.07 * max(axes.dataLim.size) + 100)

    # Painted from the far side to the near one.
    order = np.s_[:: _MESH_STRIDE * (1 if cosine > 0 else -1), :: _MESH_STRIDE * (1 if sine > 0 else -1)]
    east_m, north_m = np.meshgrid(*ground.axes_m)
    heights_m = np.nan_to_num(ground.heights_m, nan=np.nanmin(columns["terrain_msl_m"])).astype(float)
    mesh = on_screen(east_m[order], north_m[order], heights_m[order])
    axes.pcolormesh(*mesh, _surface_colours(recording, heights_m)[order][:-1, :-1], zorder=0, rasterized=True)

    axes.dataLim.set_points(framed.get_points())
    axes.set(aspect="equal", adjustable="datalim", xticks=[], yticks=[], xmargin=0, ymargin=0, facecolor="#eef4f9")
    axes.spines[:].set_visible(False)
    axes.set_title(f"Looking towards {round(-math.degrees(bearing_rad)) % 360:03d}°, true to scale")
    return project


def _surface_colours(recording: Recording, heights_m: Floats) -> Floats:
    ground = recording.ground
    spacing_m = ground.axes_m[0][1] - ground.axes_m[0][0]
    colours = np.asarray(height_scale(heights_m).to_rgba(heights_m))
    lit = LightSource(315, 45).hillshade(heights_m, dx=spacing_m, dy=spacing_m)
    colours[..., :3] *= 0.5 + 0.5 * lit[..., None] ** 0.8
    colours[ground.void] = to_rgba(VOID_COLOUR)
    # A cell that so much as touches the edge of the map would hang down from it.
    off_map = np.pad(np.isnan(ground.heights_m), _MESH_STRIDE)
    colours[
        sliding_window_view(off_map, (2 * _MESH_STRIDE + 1,) * 2)[..., ::_MESH_STRIDE, ::_MESH_STRIDE].any(axis=(2, 3))
    ] = 0
    return colours


def _draw_paths(axes: Axes, recording: Recording, project: Projection) -> None:
    x, y = project(recording.columns)
    if unprotected := recording.unprotected:
        off_x, off_y = project(recording.unprotected_columns)
        axes.plot(off_x, off_y, **marks.UNPROTECTED, **marks.ON_RELIEF)
        if unprotected.outcome == "impact":
            axes.plot(off_x[-1], off_y[-1], **marks.AVOIDED_IMPACT)
    axes.plot(x, y, **marks.PILOT, **marks.ON_RELIEF)
    axes.plot(x[0], y[0], **marks.START)
    if rows := recording.flyup_rows:
        axes.plot(x, marks.during(recording.columns["flyup_active"], y), **marks.FLYUP)
        axes.plot(x[rows], y[rows], **marks.TRIGGER)
        if (checked := recording.checked_paths.get(rows[0])) and checked.is_recovery[0]:
            axes.plot(*project(checked._asdict()), **marks.PREDICTED, **marks.ON_RELIEF, zorder=1.5)
    if recording.summary["outcome"] == "impact":
        axes.plot(x[-1], y[-1], **marks.IMPACT)
