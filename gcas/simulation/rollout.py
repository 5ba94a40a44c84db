"""Flying one recovery to its end, outside the loop: for training data and for the oracle."""

import math
from collections.abc import Sequence

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.geometry import degrees_to_offset, local_scales
from gcas.core.profile import Profile
from gcas.core.state import CONTROL_S, CONTROLS_PER_CYCLE, CYCLE_S, State, cycle_at
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.prediction.point_mass import MAX_LOOK_AHEADS
from gcas.world.plant import Plant, Wind

_GUST_MEMORY_S = 2.0


def fly_recovery(
    plant: Plant, profile: Profile, state: State, autopilot: Autopilot, air: Sequence[Wind], past_bottom_s: float
) -> list[State]:
    """The state at each cycle, for the look-ahead or until `past_bottom_s` after the lowest point if that is later."""
    look_ahead_s = profile.recovery.look_ahead_s
    states, last_cycle = [state], cycle_at(look_ahead_s)
    for cycle in range(cycle_at(MAX_LOOK_AHEADS * look_ahead_s)):
        for wind in air[cycle * CONTROLS_PER_CYCLE : (cycle + 1) * CONTROLS_PER_CYCLE]:
            state = plant.fly(autopilot.controls(state), wind)
        states.append(state)
        if state.down_mps > 0:
            last_cycle = max(last_cycle, cycle + round(past_bottom_s / CYCLE_S))
        if cycle + 1 >= last_cycle or not math.isfinite(state.altitude_msl_m):
            break
    return states


def steady_air(state: State, duration_s: float) -> list[Wind]:
    """The best guess at the air to come: the mean wind, and the present gust dying away."""
    mean, gust = state[-5:-3], state[-3:]
    periods = cycle_at(duration_s) * CONTROLS_PER_CYCLE
    if not any(gust):
        return [(*mean, *gust)] * periods
    decay = np.exp(-np.arange(periods) * CONTROL_S / _GUST_MEMORY_S)
    return [(*mean, *row) for row in np.outer(decay, gust).tolist()]


def offsets_m(origin: State, states: Sequence[State]) -> Floats:
    """North, east and up of each state from the origin."""
    scales = local_scales(origin.latitude_deg, origin.altitude_msl_m)
    return np.array(
        [
            (
                *degrees_to_offset(scales, latitude - origin.latitude_deg, longitude - origin.longitude_deg),
                altitude_m - origin.altitude_msl_m,
            )
            for latitude, longitude, altitude_m in (state[:3] for state in states)
        ]
    )
