"""The frame of a path: ahead, right and up."""

from collections.abc import Sequence

import numpy as np

from gcas.core.compiled import Floats, Floats32

PATH_AXES = ("ahead", "right", "up")


def path_frames(velocity_mps: Floats) -> Floats:
    """For each velocity, the three axes as rows of north, east and up."""
    north, east, up = np.moveaxis(velocity_mps, -1, 0)
    course_rad, climb_rad = np.arctan2(east, north), np.arctan2(up, np.hypot(north, east))
    ahead = [np.cos(climb_rad) * np.cos(course_rad), np.cos(climb_rad) * np.sin(course_rad), np.sin(climb_rad)]
    right = [-np.sin(course_rad), np.cos(course_rad), np.zeros_like(north)]
    axes = np.stack(ahead, axis=-1), np.stack(right, axis=-1)
    return np.stack([*axes, np.cross(*axes)], axis=-2)


def into_frames(vectors: Floats, frames: Floats) -> Floats:
    """(rows, points, 3) vectors of north, east and up, as ahead, right and up."""
    return vectors @ frames.swapaxes(-1, -2)


def mirror_signs(names: Sequence[str]) -> Floats32:
    """Turns values of these names into those of the same flight with left and right exchanged."""
    return np.array([-1 if name.endswith("right") else 1 for name in names], np.float32)
