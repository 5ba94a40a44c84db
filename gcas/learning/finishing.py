"""From a fitted predictor to a model: its bound calibrated, and its figures measured on flights kept for that."""

from typing import Any

import numpy as np

from gcas.core.compiled import Floats32
from gcas.core.exchange import Predictor
from gcas.learning.calibration import calibrate, error_sizes_m, feature_range, fit_shape
from gcas.learning.recovery_data import RecoveryData
from gcas.learning.samples import Samples
from gcas.learning.scoring import score
from gcas.system.prediction.bounds import Bounds
from gcas.system.prediction.inference import Network
from gcas.system.prediction.kinematic import KinematicPredictor, PointMass
from gcas.system.prediction.model import Model, fingerprint
from gcas.system.prediction.network import NetworkPredictor


def calibrated_model(data: RecoveryData, name: str, content: bytes | None) -> Model:
    """With no network, this is the point mass alone."""
    network = Network(content) if content else None
    answers_m = [
        np.array([network(window) for window in samples.features]) if network else 0 * samples.corrections_m
        for samples in (data.shaping_samples, data.samples("calibration"))
    ]
    return Model(name, fingerprint(data.profile), data.constants, measured_bounds(data, *answers_m), content)


def measured_bounds(data: RecoveryData, shaping_m: Floats32, calibrating_m: Floats32) -> Bounds:
    """The bound of a predictor that gave these corrections on the shaping and the calibration samples.

    Rows that are not finite are left out, because `kinematic` answers there with its own bound.
    """

    def answered(samples: Samples, answers_m: Floats32) -> tuple[Samples, Floats32]:
        rows = np.isfinite(answers_m).all(axis=1)
        errors_m = (samples.corrections_m - answers_m)[rows]
        return Samples._make(column[rows] for column in samples), error_sizes_m(errors_m.reshape(len(errors_m), -1, 3))

    shaping, sizes_m = answered(data.shaping_samples, shaping_m)
    shape = fit_shape(shaping.features, sizes_m, feature_range(data.problem.train_x))
    return calibrate(shape, *answered(data.samples("calibration"), calibrating_m))


def model_scores(data: RecoveryData, model: Model, kinematic: Model) -> dict[str, Any]:
    predictor: Predictor = KinematicPredictor(PointMass(data.profile, kinematic.point_mass), kinematic.bounds)
    if model.network:
        predictor = NetworkPredictor(data.profile, model, predictor)
    return predictor_scores(data, predictor, model.bounds)


def predictor_scores(data: RecoveryData, predictor: Predictor, bounds: Bounds) -> dict[str, Any]:
    exact, mixed = data.cases("test", 0.0), data.cases("test")
    return score(lambda case: predictor.predict(case.situation), exact, mixed, bounds.coverage.tolist())
