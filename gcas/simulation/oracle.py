"""The `oracle` predictor. It alone may see the world: it flies the true recovery, blind to the gusts to come."""

import numpy as np

from gcas.core.exchange import Prediction, Situation
from gcas.core.profile import Profile
from gcas.core.state import CYCLE_S
from gcas.simulation.rollout import offsets_m, over_look_ahead, roll_out, steady_air
from gcas.system.coupling.law import RecoveryLaw
from gcas.system.prediction.point_mass import PAST_BOTTOM_S, PATH_POINTS, resample_path
from gcas.world.world import World

_LEAST_BOUND_M, _BOUND_MPS = 1.0, 0.2
_GUST_SIGMAS, _GUST_SCALE_M, _RESPONSE_S = 3.0, 250.0, 2.0
_UNKNOWN_M = 1e4


class Oracle:
    """It needs no training. Its bound is the distance that the gusts could carry the aircraft."""

    def __init__(self, world: World, profile: Profile, law: RecoveryLaw) -> None:
        self._world, self._profile, self._law = world, profile, law
        self._spent: World | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_spent": None}

    def predict(self, situation: Situation) -> Prediction:
        truth, sensed, look_ahead_s = self._world.state, situation.state, self._profile.recovery.look_ahead_s
        self._spent = world = self._world.branch(reusing=self._spent)
        recovery = roll_out(world, self._profile, self._law, situation.way_out, steady_air(truth))
        flown = over_look_ahead(truth, recovery, look_ahead_s, PAST_BOTTOM_S)
        if world.contact.share == 0.0 and (len(flown) - 1) * CYCLE_S < look_ahead_s:
            # The recovery diverged, so it is no way out.
            times_s = np.linspace(0.0, look_ahead_s, PATH_POINTS)
            return Prediction(times_s, np.zeros((PATH_POINTS, 3)), _UNKNOWN_M * times_s, np.zeros(PATH_POINTS), True)
        times_s = np.linspace(0.0, (len(flown) - 1) * CYCLE_S, PATH_POINTS)
        # It knows its own motion, but where it is over the map only as well as the sensors say.
        lag_m = situation.latency_s * np.array([sensed.north_mps, sensed.east_mps, -sensed.down_mps])
        path_m = resample_path(offsets_m(truth, flown), CYCLE_S, times_s) + lag_m
        carried_s = times_s**2 / (times_s + _RESPONSE_S) / np.sqrt(1 + times_s * truth.ground_speed_mps / _GUST_SCALE_M)
        vertical_m = _LEAST_BOUND_M + _BOUND_MPS * times_s + _GUST_SIGMAS * truth.turbulence_mps * carried_s
        gust_mps = max(truth.turbulence_mps, float(np.hypot(truth.gust_north_mps, truth.gust_east_mps)))
        return Prediction(times_s, path_m, vertical_m, vertical_m + gust_mps * carried_s)
