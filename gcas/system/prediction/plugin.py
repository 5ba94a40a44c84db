"""A user's own predictor, held to the interface before the kernels trust its answer."""

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.exchange import Prediction, Predictor, Situation
from gcas.system.prediction.bounds import Bounds
from gcas.system.prediction.kinematic import PointMass

_FARTHEST_M = 1e5
_FEWEST_POINTS, _MOST_POINTS = 3, 10000
_LONGEST_S, _SHORTEST_S = 600.0, 1.5
_START_WITHIN_M = 10.0


class CheckedPredictor:
    """Takes lists as well as arrays, and one number for a whole bound. An absurd answer yields to the fallback."""

    def __init__(self, name: str, predictor: Predictor, fallback: Predictor) -> None:
        self._name, self._predictor, self._fallback = name, predictor, fallback

    def predict(self, situation: Situation) -> Prediction:
        answer = self._predictor.predict(situation)
        try:
            times_s = np.array(answer.times_s, dtype=float)
            path_m = np.array(answer.path_m, dtype=float, order="C")
            vertical_m, horizontal_m = (
                np.broadcast_to(np.asarray(bound, float), times_s.shape).copy()
                for bound in (answer.vertical_bound_m, answer.horizontal_bound_m)
            )
            if path_m.shape != (len(times_s), 3) or not _FEWEST_POINTS <= len(times_s) <= _MOST_POINTS:
                raise ValueError(f"the path's shape is {path_m.shape}, for times of shape {times_s.shape}")
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(
                f"The predictor '{self._name}' must return a gcas.Prediction with {_FEWEST_POINTS} or more times, "
                f"and for each a row of north, east and up and two bounds: {error}."
            ) from error
        self._check_start(situation, times_s, path_m)
        bounds_m = vertical_m, horizontal_m
        if not (np.abs(path_m).max() < _FARTHEST_M and 0 <= np.min(bounds_m) <= np.max(bounds_m) < _FARTHEST_M):
            return self._fallback.predict(situation)._replace(fallback=True)
        return Prediction(times_s, path_m, vertical_m, horizontal_m, bool(answer.fallback))

    def _check_start(self, situation: Situation, times_s: Floats, path_m: Floats) -> None:
        if not (times_s[0] == 0 and (np.diff(times_s) > 0).all() and _SHORTEST_S <= times_s[-1] <= _LONGEST_S):
            raise InputError(
                f"The predictor '{self._name}' must give finite, rising times_s in seconds, from 0 to between "
                f"{_SHORTEST_S:g} and {_LONGEST_S:g}. It gave {times_s[0]:g}, {times_s[1]:g}, ... {times_s[-1]:g}."
            )
        # A late sensor leaves the aircraft a little way on from where it was sensed.
        allowed_m = _START_WITHIN_M + 1.5 * situation.latency_s * situation.state.ground_speed_mps
        if np.isfinite(path_m).all() and (away_m := float(np.linalg.norm(path_m[0]))) > allowed_m:
            raise InputError(
                f"The path of the predictor '{self._name}' starts {away_m:,.0f} m from the aircraft. Its rows are "
                "north, east and up in metres from the sensed position, so the first is 0, 0, 0."
            )


class CalibratedPredictor:
    """A user's predictor, with a measured bound in place of its own. Outside that bound's range it yields."""

    def __init__(self, predictor: Predictor, point_mass: PointMass, bounds: Bounds, fallback: Predictor) -> None:
        self._predictor, self._point_mass, self.bounds, self._fallback = predictor, point_mass, bounds, fallback

    def predict(self, situation: Situation) -> Prediction:
        times_s, guess_m, features = self._point_mass.guess(situation, 1)
        vertical_m, horizontal_m, in_range = self.bounds.at(features)
        if not in_range or (answer := self._predictor.predict(situation)).fallback:
            return self._fallback.predict(situation)._replace(fallback=True)
        # The bound was measured from the second point on. The first is where a late sensor has left the aircraft.
        return Prediction(times_s, np.vstack([guess_m[0], retimed_m(answer, times_s)[1:]]), vertical_m, horizontal_m)


def retimed_m(prediction: Prediction, times_s: Floats) -> Floats:
    """A predicted path at other times, and straight on past its end."""
    own_s, path_m = prediction.times_s, prediction.path_m
    onward_mps = (path_m[-1] - path_m[-2]) / (own_s[-1] - own_s[-2])
    within_m = np.column_stack([np.interp(times_s, own_s, axis) for axis in path_m.T])
    return np.asarray(within_m + np.outer(np.maximum(times_s - own_s[-1], 0.0), onward_mps))
