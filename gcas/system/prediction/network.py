"""Every learned predictor: a network that corrects the point mass's path."""

from gcas.core.errors import InputError
from gcas.core.exchange import Prediction, Predictor, Situation
from gcas.core.profile import Profile
from gcas.system.prediction.features import corrected
from gcas.system.prediction.inference import Network
from gcas.system.prediction.kinematic import PointMass
from gcas.system.prediction.model import Model
from gcas.system.prediction.point_mass import PATH_POINTS


class NetworkPredictor:
    """Yields to the fallback outside its training range, or when its answer is not finite."""

    def __init__(self, profile: Profile, model: Model, fallback: Predictor) -> None:
        self.point_mass = PointMass(profile, model.point_mass)
        self._network = Network(model.network or b"")
        if self._network.outputs != 3 * (PATH_POINTS - 1):
            raise InputError(f"The network of '{model.name}' does not predict a recovery.")
        self.bounds = model.bounds
        self._fallback = fallback

    def predict(self, situation: Situation) -> Prediction:
        times_s, path_m, features = self.point_mass.guess(situation)
        vertical_m, horizontal_m, in_range = self.bounds.at(features)
        if in_range:
            history, roll_direction = situation.history, situation.roll_direction
            path_m, finite = corrected(history, times_s, path_m, roll_direction, self._network(features))
            if finite:
                return Prediction(times_s, path_m, vertical_m, horizontal_m)
        return self._fallback.predict(situation)._replace(fallback=True)
