"""From a fitted predictor to a model: its bound calibrated, and its figures measured on flights kept for that."""

from typing import Any

import numpy as np

from gcas.core.compiled import Floats32
from gcas.core.exchange import Predictor
from gcas.learning.calibration import calibrate, error_sizes_m, feature_range, fit_shape
from gcas.learning.recovery_data import RecoveryData
from gcas.learning.scoring import score
from gcas.system.prediction.inference import Network
from gcas.system.prediction.kinematic import KinematicPredictor, PointMass
from gcas.system.prediction.model import Model, fingerprint
from gcas.system.prediction.network import NetworkPredictor


def calibrated_model(data: RecoveryData, name: str, content: bytes | None) -> Model:
    """With no network, this is the point mass alone."""
    network, problem = Network(content) if content else None, data.problem

    def sizes_m(features: Floats32, corrections_m: Floats32) -> Floats32:
        errors_m = corrections_m - np.array([network(window) for window in features]) if network else corrections_m
        return error_sizes_m(errors_m.reshape(len(features), -1, 3))

    # Half of the shape's flights were not learnt from, since a network's own flights hide where it is weak.
    learnt = slice(len(problem.valid_x))
    features = np.concatenate([problem.train_x[learnt], problem.valid_x])
    seen_m = sizes_m(features, np.concatenate([problem.train_y[learnt], problem.valid_y]))
    shape, unseen = fit_shape(features, seen_m, feature_range(problem.train_x)), data.samples("calibration")
    bounds = calibrate(shape, unseen, sizes_m(unseen.features, unseen.corrections_m))
    return Model(name, fingerprint(data.profile), data.constants, bounds, content)


def model_scores(data: RecoveryData, model: Model, kinematic: Model) -> dict[str, Any]:
    predictor: Predictor = KinematicPredictor(PointMass(data.profile, kinematic.point_mass), kinematic.bounds)
    if model.network:
        predictor = NetworkPredictor(data.profile, model, predictor)
    exact, mixed = data.cases("test", 0.0), data.cases("test")
    return score(lambda case: predictor.predict(case.situation), exact, mixed, model.bounds.coverage.tolist())
