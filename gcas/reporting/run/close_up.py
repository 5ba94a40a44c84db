"""The part of a checked path that is nearest the ground, in enough detail for a close-up."""

from collections.abc import Callable

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.exchange import Corridor
from gcas.reporting.run.recording import CheckedPath

_STRETCHES_EACH_SIDE = 2
_RISE_OF_A_PIECE_M = 4.0
_MOST_PIECES = 10


def close_up_span_m(checked: CheckedPath) -> tuple[float, float]:
    """The distances ahead between which a close-up shows the path."""
    middle_m = float(checked.ahead_m[checked.is_tightest.argmax()])
    half_m = _STRETCHES_EACH_SIDE * float(np.diff(checked.ahead_m).max(initial=0))
    return max(middle_m - half_m, 0.0), min(middle_m + half_m, float(checked.ahead_m[-1]))


def refined(checked: CheckedPath, corridor: Corridor, highest_ground_m: Callable[[Corridor], Floats]) -> CheckedPath:
    """Cut the sloping stretches round the tightest one into pieces, and find the highest ground under each.

    A stretch's ground is drawn as one level step, which a path that climbs a slope would seem to pass through.
    """
    stretches, tightest = np.arange(len(checked.row) - 1), checked.is_tightest.argmax()
    seems_close = _gaps_m(checked) < checked.margin_m[:-1]
    wanted = np.clip(abs(np.diff(checked.floor_msl_m)) // _RISE_OF_A_PIECE_M, 1, _MOST_PIECES)
    pieces = np.where(seems_close & (abs(stretches - tightest) <= _STRETCHES_EACH_SIDE), wanted, 1).astype(int)
    if (pieces == 1).all():
        return checked
    parents = np.repeat(stretches, pieces)
    shares = np.concatenate([np.arange(count) / count for count in pieces.tolist()])

    def cut(points: Floats) -> Floats:
        return np.vstack([points[parents] + shares[:, None] * np.diff(points, axis=0)[parents], points[-1]])

    ground_m = highest_ground_m(corridor._replace(points_m=cut(corridor.points_m)))
    finer = CheckedPath._make(cut(np.column_stack(checked)).T)._replace(ground_msl_m=np.append(ground_m, ground_m[-1]))
    closest = np.where(parents == tightest, np.nan_to_num(_gaps_m(finer), nan=0), np.inf).argmin()
    return finer._replace(is_tightest=1.0 * (np.arange(len(finer.row)) == closest))


def _gaps_m(checked: CheckedPath) -> Floats:
    """From each step of ground up to the lower end of its stretch."""
    return np.minimum(checked.floor_msl_m[:-1], checked.floor_msl_m[1:]) - checked.ground_msl_m[:-1]
