"""Heights that stand for "no value", and satellite heights that have stuck."""

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.units import M_PER_FT
from gcas.tracks.cleaning.motion import last_true
from gcas.tracks.track import Flags

_PLACEHOLDERS_M = (0.0, -1.0, -M_PER_FT)
_RATE_SPAN_S, _LONGEST_STEP_S, _NEAR_M = 2.0, 30.0, 8.0
_STUCK_M = 60.0


def placeholders(time_s: Floats, heights_m: Floats) -> Flags:
    """The runs of 0 or -1 that the heights before them do not lead to."""
    suspect = np.isin(heights_m, _PLACEHOLDERS_M)
    real = np.flatnonzero(np.isfinite(heights_m) & ~suspect)
    if not (real.size and suspect.any()):
        return suspect
    last = real[(np.searchsorted(real, np.arange(len(time_s))) - 1).clip(0)]
    older = real[(np.searchsorted(time_s[real], time_s[last] - _RATE_SPAN_S, side="right") - 1).clip(0)]
    step_s = time_s - time_s[last]
    rise_m = step_s * (heights_m[last] - heights_m[older]) / np.maximum(time_s[last] - time_s[older], 1e-3)
    # The ground may cut a dive short, or the dive may steepen, so anywhere along twice the step will do.
    ends_m = np.sort([heights_m[last], heights_m[last] + 2 * rise_m], axis=0)
    reached = (step_s > 0) & (step_s <= _LONGEST_STEP_S) & (ends_m[0] <= _NEAR_M) & (ends_m[1] >= -_NEAR_M)
    run_start = last_true(suspect & ~np.append(False, suspect[:-1]))
    return np.asarray(suspect & ~reached[run_start])


def stuck(heights_m: Floats, other_m: Floats) -> Flags:
    """Where a height has repeated itself while the other one moved away."""
    since = last_true(np.diff(heights_m, prepend=np.nan) != 0)
    return np.asarray(np.abs(other_m - other_m[since]) > _STUCK_M)
