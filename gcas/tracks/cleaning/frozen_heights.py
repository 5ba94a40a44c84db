"""Heights that stand still while the reported vertical rate says that the aircraft does not."""

import math

import numpy as np

from gcas.core.compiled import Floats, kernel

TOLERANCE_M, STEP_TOLERANCE_M, DRIFT_MPS = 120.0, 60.0, 8.0
LONGEST_BRIDGE_S, LONGEST_STEP_S, RATE_LIFE_S = 90.0, 10.0, 30.0
LEVEL_MPS = 2.0
# After this many fresh heights that disagree with the rate, it is the rate that is in doubt.
MOST_JUMPS = 3


@kernel
def bridge_frozen_heights(time_s: Floats, altitude_m: Floats, rate_mps: Floats) -> tuple[Floats, Floats]:
    """The last sound height carried on by the vertical rate (NaN where a row's own stands), and the step from the
    end of each bridge to the next sound height.

    Some feeds filter a zero-g parabola's heights out as outliers and fill the hole with one value. Dropping those rows
    would lose the manoeuvre, and keeping them would turn it into steps.
    """
    bridged_m, rejoin_m = np.full(len(time_s), np.nan), np.zeros(len(time_s))
    carried_m, sound_s, rate_changed_s, height_changed_s = math.nan, 0.0, -math.inf, -math.inf
    bridging, jumps = False, 0
    for row in range(1, len(time_s)):
        now_s, step_s, rise_m = time_s[row], time_s[row] - time_s[row - 1], altitude_m[row] - altitude_m[row - 1]
        repeated, level = rise_m == 0, abs(rate_mps[row]) < LEVEL_MPS
        if not repeated:
            height_changed_s = now_s
        if rate_mps[row] != rate_mps[row - 1]:
            rate_changed_s = now_s
        claimed_m = 0.5 * (rate_mps[row] + rate_mps[row - 1]) * step_s
        carried_m += claimed_m
        miss_m, age_s = abs(altitude_m[row] - carried_m), now_s - sound_s

        # A rate that froze along with the height is no evidence against it.
        frozen_too = repeated and not (bridging or jumps) and rate_changed_s <= height_changed_s
        live = level or (now_s - rate_changed_s <= RATE_LIFE_S and not frozen_too)
        usable = live and step_s <= LONGEST_STEP_S and age_s <= LONGEST_BRIDGE_S and math.isfinite(carried_m)
        moves_again = not repeated and abs(rise_m - claimed_m) <= STEP_TOLERANCE_M
        agrees = miss_m <= TOLERANCE_M + (DRIFT_MPS * age_s if bridging and level else 0.0)
        if usable and not agrees and not moves_again:
            if bridging or repeated:
                bridged_m[row], bridging = carried_m, True
                continue
            jumps += 1
            if jumps <= MOST_JUMPS:
                continue
        elif usable and repeated and not level:
            if bridging:
                bridged_m[row] = carried_m
            continue
        if bridging and step_s <= LONGEST_STEP_S:
            rejoin_m[row] = altitude_m[row] - (carried_m if math.isfinite(carried_m) else bridged_m[row - 1])
        carried_m, sound_s, bridging, jumps = altitude_m[row], now_s, False, 0
    return bridged_m, rejoin_m
