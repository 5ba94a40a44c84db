"""A flight unrolled onto a plane whose first axis is true north all along it."""

import numpy as np

from gcas.core.compiled import Floats, kernel
from gcas.core.geometry import local_scales
from gcas.tracks.track import CleanTrack

EARTH_RADIUS_M = 6_371_000.0


def on_sphere_m(latitude_deg: Floats, longitude_deg: Floats) -> Floats:
    """Earth-centred points, which have no seam at 180° or the poles."""
    latitude, longitude = np.radians(latitude_deg), np.radians(longitude_deg)
    across = np.cos(latitude)
    return np.asarray(
        EARTH_RADIUS_M * np.column_stack([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)])
    )


@kernel
def degrees_per_metre(latitude_deg: Floats, altitude_m: Floats) -> Floats:
    scales = np.empty((len(latitude_deg), 2))
    for row in range(len(scales)):
        scales[row, 0], scales[row, 1], _ = local_scales(latitude_deg[row], altitude_m[row])
    return scales


def wrap_180(angle_deg: Floats) -> Floats:
    return np.where(np.abs(angle_deg) <= 180, angle_deg, (angle_deg + 180) % 360 - 180)


def unroll_m(latitude_deg: Floats, longitude_deg: Floats, altitude_m: Floats) -> Floats:
    """The running sum of the steps north and east."""
    north_deg = np.diff(latitude_deg, prepend=latitude_deg[0])
    east_deg = wrap_180(np.diff(longitude_deg, prepend=longitude_deg[0]))
    scales = degrees_per_metre(latitude_deg - north_deg / 2, altitude_m)
    return np.cumsum(np.column_stack([north_deg, east_deg]) / scales, axis=0)


def to_geographic(track: CleanTrack, row: int, displacements_m: Floats) -> Floats:
    """Latitude, longitude and altitude at each (north, east, up) from a row, such as the points of a forecast."""
    latitude_deg, longitude_deg, altitude_m = track.table[["latitude_deg", "longitude_deg", "altitude_m"]].iloc[row]
    heights_m, moved_deg = altitude_m + displacements_m[:, 2], np.zeros((len(displacements_m), 2))
    for _ in range(2):
        moved_deg = displacements_m[:, :2] * degrees_per_metre(latitude_deg + moved_deg[:, 0] / 2, heights_m)
    return np.column_stack([latitude_deg + moved_deg[:, 0], wrap_180(longitude_deg + moved_deg[:, 1]), heights_m])
