"""The `oracle` predictor. It alone may see the world: it flies the real recovery, blind to the gusts to come."""

from collections.abc import Callable

import numpy as np

from gcas.core.exchange import Corridor, Prediction, Predictor, Situation
from gcas.core.profile import Profile
from gcas.core.state import CYCLE_S
from gcas.simulation.rollout import fly_recovery, offsets_m, steady_air
from gcas.system.assessment.predicted_path import bare_corridor
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.prediction.kinematic import PointMass
from gcas.system.prediction.model import Model
from gcas.system.prediction.point_mass import MAX_LOOK_AHEADS, PAST_BOTTOM_S, resample_path
from gcas.world.plant import Plant
from gcas.world.world import World


class Oracle:
    """A flown recovery costs as much as 150 cycles, so `screen` answers until `is_needed` says otherwise."""

    def __init__(
        self, world: World, profile: Profile, model: Model, screen: Predictor, is_needed: Callable[[Corridor], bool]
    ) -> None:
        self._world, self._profile, self.bounds = world, profile, model.bounds
        self._screen, self._is_needed = screen, is_needed
        self._point_mass = PointMass(profile, model.constants)
        self._plant = Plant(profile)

    def predict(self, situation: Situation) -> Prediction:
        rough = self._screen.predict(situation)
        return self.fly(situation) if self._is_needed(bare_corridor(situation.state, rough)) else rough

    def fly(self, situation: Situation) -> Prediction:
        truth, profile = self._world.state, self._profile
        self._plant.restore(self._world.plant.snapshot(truth))
        autopilot = Autopilot(profile, situation.escape, situation.roll_direction)
        air = steady_air(truth, MAX_LOOK_AHEADS * profile.recovery.look_ahead_s)
        flown = fly_recovery(self._plant, profile, truth, autopilot, air, PAST_BOTTOM_S)
        times_s, _, features = self._point_mass.guess(situation)
        # It knows its own motion, but where it is over the map only as well as the sensors say.
        sensed = situation.state
        lag_m = situation.latency_s * np.array([sensed.north_mps, sensed.east_mps, -sensed.down_mps])
        path_m = resample_path(offsets_m(truth, flown), CYCLE_S, times_s) + lag_m
        return Prediction(times_s, path_m, *self.bounds.at(features)[:2])
