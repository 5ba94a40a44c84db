"""The [terrain] and [map] tables."""

from typing import Annotated, Literal

from pydantic import Field

from gcas.core.settings import Settings, any_spelling

HeightUnit = Literal["m", "ft", "us-ft"]
Edge = Literal["stop", "mirror"]

BUNDLED_TERRAIN = {
    "sierra": "San Joaquin canyon, Sierra Nevada, California: 33 x 33 km, 30 m posts, 826 to 3,374 m",
    "cumberland": "Cumberland Mountains, Tennessee: 30 x 32 km, 3 arc-second posts, 236 to 1,076 m",
    "flat": "Level ground everywhere, at terrain.elevation_m",
}


class RasterSettings(Settings):
    """What a raster file may leave unsaid."""

    crs: str | None = None
    """The coordinate system of the source, such as "EPSG:4326", where the file gives none or a wrong one."""
    height_unit: Annotated[HeightUnit, any_spelling(HeightUnit)] | None = None
    """The unit of the source's heights, where the file gives none or a wrong one."""
    band: int | None = Field(None, ge=1, le=65535)
    """The number of the band that holds heights, in a source with several bands."""
    geoid_height_m: float | None = Field(None, ge=-110, le=90)
    """For a source of ellipsoidal heights: how far mean sea level lies above the ellipsoid there."""
    void_height_m: float | None = Field(None, ge=-500, le=9000)
    """The height of every void, such as 0 where voids are sea. By default voids are filled on the safe side."""
    sea_level_m: float | None = Field(None, ge=-500, le=9000)
    """Lower ground is raised to this height. Set it for a source that holds the sea floor."""


class TerrainSettings(RasterSettings):
    """The true ground."""

    source: str
    """A bundled name, a raster file, a folder of tiles, or "flat"."""
    elevation_m: float = Field(0.0, ge=-500, le=9000)
    """The height of "flat" ground."""
    scale: float = Field(1.0, ge=0.1, le=10)
    """Enlarge the ground this many times, about the middle of the map and sea level. Slopes stay the same."""
    beyond_edge: Annotated[Edge, any_spelling(Edge)] = "stop"
    """Whether a run ends at the edge of the map, or the map is mirrored without end."""


class MapSettings(RasterSettings):
    """The onboard map, where it differs from the true ground."""

    source: str | None = None
    """Another raster file, folder or bundled name. By default, the true terrain."""
    spacing_m: float = Field(0.0, ge=0, le=2000)
    """Coarsen the posts to about this spacing; 0 keeps them."""
    error_sigma_m: float = Field(0.0, ge=0, le=200)
    """The standard deviation of a correlated height error added to the map."""
    error_correlation_m: float = Field(300.0, ge=10, le=20000)
    """The distance over which that error is correlated."""
    shift_north_m: float = Field(0.0, ge=-1000, le=1000)
    """How far north of its true place the map shows the ground."""
    shift_east_m: float = Field(0.0, ge=-1000, le=1000)
    """How far east of its true place the map shows the ground."""
    stated_vertical_error_m: float | None = Field(None, ge=0, le=1000)
    """The height error that the buffer allows for. By default it follows from error_sigma_m."""
    stated_horizontal_error_m: float | None = Field(None, ge=0, le=2000)
    """The position error that the corridor allows for. By default, the size of the shift."""
