"""The `kinematic` predictor: the point mass, with its measured error bound."""

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.exchange import Prediction, Situation
from gcas.core.profile import Profile
from gcas.core.state import States
from gcas.system.coupling.law import law_settings
from gcas.system.prediction.features import describe
from gcas.system.prediction.model import Model
from gcas.system.prediction.point_mass import fly_point_mass


class PointMass:
    """The first guess at a recovery, and the features that go with it."""

    def __init__(self, profile: Profile, constants: Floats) -> None:
        recovery = profile.recovery
        self._laws = {name: law_settings(recovery, escape) for name, escape in recovery.escapes.items()}
        self._constants = constants

    def guess(self, situation: Situation) -> tuple[Floats, Floats, Floats32]:
        """Times, path and features."""
        _, history, escape, side, latency_s, noise_level = situation
        return _guess(history, self._laws[escape], self._constants, side, latency_s, noise_level)


@kernel
def _guess(
    history: States, law: Floats, constants: Floats, side: float, latency_s: float, noise_level: float
) -> tuple[Floats, Floats, Floats32]:
    times_s, path_m = fly_point_mass(history, law, constants, side, latency_s)
    return times_s, path_m, describe(history, law, side, latency_s, noise_level, times_s, path_m)


class KinematicPredictor:
    """It follows any recovery load factor. Its bound was measured at one, so is widened in proportion at others."""

    def __init__(self, profile: Profile, model: Model) -> None:
        self._point_mass = PointMass(profile, model.constants)
        self.bounds = model.bounds
        ratio = (profile.recovery.load_factor_g - 1) / (model.trained_for["load_factor_g"] - 1)
        self._widening: float = max(ratio, 1 / ratio)

    def predict(self, situation: Situation) -> Prediction:
        times_s, path_m, features = self._point_mass.guess(situation)
        vertical_m, horizontal_m, in_range = self.bounds.at(features)
        return Prediction(times_s, path_m, vertical_m * self._widening, horizontal_m * self._widening, not in_range)
