"""A user's own predictor, held to the interface before the kernels trust its answer."""

import numpy as np

from gcas.core.errors import InputError
from gcas.core.exchange import Prediction, Predictor, Situation

_FARTHEST_M = 1e5
_FEWEST_POINTS, _MOST_POINTS = 3, 10000


class CheckedPredictor:
    """Takes lists as well as arrays, and one number for a whole bound. An absurd answer yields to the fallback."""

    def __init__(self, name: str, predictor: Predictor, fallback: Predictor) -> None:
        self._name, self._predictor, self._fallback = name, predictor, fallback

    def predict(self, situation: Situation) -> Prediction:
        answer = self._predictor.predict(situation)
        try:
            times_s = np.array(answer.times_s, dtype=float)
            path_m = np.array(answer.path_m, dtype=float, order="C")
            bounds_m = [np.broadcast_to(np.asarray(bound, float), times_s.shape).copy() for bound in answer[2:4]]
            if path_m.shape != (*times_s.shape, 3) or not _FEWEST_POINTS <= len(times_s) <= _MOST_POINTS:
                raise ValueError(f"the path's shape is {path_m.shape}, for times of shape {times_s.shape}")
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(
                f"The predictor '{self._name}' must return a gcas.Prediction with {_FEWEST_POINTS} or more times, "
                f"and for each a row of north, east and up and two bounds: {error}."
            ) from error
        if not (np.abs(path_m).max() < _FARTHEST_M and 0 <= np.min(bounds_m) <= np.max(bounds_m) < _FARTHEST_M):
            return self._fallback.predict(situation)._replace(fallback=True)
        return Prediction(times_s, path_m, bounds_m[0], bounds_m[1], bool(answer.fallback))
