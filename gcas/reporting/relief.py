"""Shaded relief, on axes of longitude and latitude."""

import math
from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LightSource, LinearSegmentedColormap, Normalize, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from gcas.core.compiled import Floats
from gcas.reporting.style import literal, new_figure, styled
from gcas.world.terrain import Extent
from gcas.world.terrain.grid import degrees_per_metre
from gcas.world.terrain.resample import Sample

# Muted, so that a flight path in any strong colour stands out.
HEIGHT_COLOURS = LinearSegmentedColormap.from_list("relief", ["#7d9f78", "#b5c08e", "#d9c9a0", "#c4a58a", "#f4f0ec"])
VOID_COLOUR = "#c51b8a"
_LIGHT = LightSource(azdeg=315, altdeg=45)
_LEAST_RANGE_M = 50.0


class Land(Protocol):
    """A terrain, or the piece of one that a recording carries."""

    @property
    def extent(self) -> Extent: ...

    def sample(self, latitudes_deg: Floats, longitudes_deg: Floats) -> Sample: ...


def height_scale(heights_m: Floats) -> ScalarMappable:
    """The colours of the known heights."""
    known_m = heights_m[~np.isnan(heights_m)]
    lowest_m, highest_m = (known_m.min(), known_m.max()) if known_m.size else (0.0, 0.0)
    return ScalarMappable(Normalize(lowest_m, max(highest_m, lowest_m + _LEAST_RANGE_M)), HEIGHT_COLOURS)


def draw_relief(axes: Axes, terrain: Land, extent: Extent | None = None, pixels: int = 500) -> ScalarMappable:
    """Draw an area, by default the whole map, true to scale. Returns the height scale, for a colour bar.

    x is longitude and y latitude. Across the antimeridian x goes on past 180, as `numpy.unwrap` makes a path do.
    Voids are magenta, and what is off the map is left blank.
    """
    area = extent or terrain.extent
    north_per_m, east_per_m = degrees_per_metre((area.south_deg + area.north_deg) / 2)
    width_m, height_m = area.width_deg / east_per_m, (area.north_deg - area.south_deg) / north_per_m
    columns, rows = (max(math.ceil(pixels * side_m / max(width_m, height_m)), 2) for side_m in (width_m, height_m))
    latitudes = area.north_deg - (np.arange(rows)[:, None] + 0.5) / rows * (area.north_deg - area.south_deg)
    longitudes = area.west_deg + (np.arange(columns) + 0.5) / columns * area.width_deg
    heights_m, void = terrain.sample(latitudes, longitudes)

    scale = height_scale(heights_m)
    image = np.asarray(scale.to_rgba(heights_m))
    southward, eastward = np.nan_to_num(np.gradient(heights_m, height_m / rows, width_m / columns))
    normals = np.stack([-eastward, southward, np.ones_like(heights_m)], axis=-1)
    # Not LightSource.hillshade, which stretches the contrast until a plain looks like a mountain range.
    lit = np.clip(normals @ _LIGHT.direction / np.linalg.norm(normals, axis=-1), 0, 1)
    image[..., :3] = np.clip(image[..., :3] * (0.4 + 0.78 * lit[..., None]), 0, 1)
    image[void] = to_rgba(VOID_COLOUR)

    corners = (area.west_deg, area.west_deg + area.width_deg, area.south_deg, area.north_deg)
    axes.imshow(image, extent=corners, aspect=east_per_m / north_per_m, zorder=0)
    axes.grid(False)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: _degrees((x + 180) % 360 - 180, "EW")))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: _degrees(y, "NS")))
    return scale


@styled
def relief_figure(terrain: Land, title: str, has_voids: bool) -> Figure:
    """A whole map with its height scale."""
    figure = new_figure(8, 7)
    figure.set_layout_engine("compressed")
    axes = figure.subplots()
    figure.colorbar(draw_relief(axes, terrain, pixels=800), label="Height above mean sea level (m)", ax=axes)
    axes.set_title(literal(title, 70))
    if has_voids:
        axes.legend(handles=[Patch(color=VOID_COLOUR, label="No data")], loc="lower right", frameon=True)
    return figure


def _degrees(angle_deg: float, hemispheres: str) -> str:
    return f"{abs(round(angle_deg, 6)):.8g}°{hemispheres[int(angle_deg < 0)]}"
