"""From a fitted predictor to a model: its bound calibrated, and its figures measured on flights kept for that."""

from typing import Any

import numpy as np

from gcas.core.compiled import Floats32
from gcas.core.exchange import Prediction, Predictor
from gcas.learning.calibration import calibrate, error_sizes_m, feature_range, fit_shape
from gcas.learning.dataset import Part
from gcas.learning.samples import FLOWN_STEP_S, Case
from gcas.learning.scoring import score
from gcas.learning.workshop import Workshop
from gcas.system.prediction.features import FEATURES
from gcas.system.prediction.inference import Network
from gcas.system.prediction.kinematic import KinematicPredictor, PointMass
from gcas.system.prediction.model import Model, fingerprint
from gcas.system.prediction.network import NetworkPredictor
from gcas.system.prediction.point_mass import resample_path

_ORACLE_FEATURES = [name in ("roughness", "vertical_roughness", "root_height_lost") for name in FEATURES]


def calibrated_model(workshop: Workshop, name: str, content: bytes | None) -> Model:
    """With no network, this is the point mass alone."""
    network, problem = Network(content) if content else None, workshop.problem

    def sizes_m(features: Floats32, corrections_m: Floats32) -> Floats32:
        errors_m = corrections_m - np.array([network(window) for window in features]) if network else corrections_m
        return error_sizes_m(errors_m.reshape(len(features), -1, 3))

    # Half of the shape's flights were not learnt from, since a network's own flights hide where it is weak.
    learnt = slice(len(problem.valid_x))
    features = np.concatenate([problem.train_x[learnt], problem.valid_x])
    seen_m = sizes_m(features, np.concatenate([problem.train_y[learnt], problem.valid_y]))
    shape, unseen = fit_shape(features, seen_m, feature_range(problem.train_x)), workshop.samples("calibration")
    bounds = calibrate(shape, unseen.features, sizes_m(*unseen))
    return Model(name, fingerprint(workshop.profile), workshop.constants, bounds, content)


def model_scores(workshop: Workshop, model: Model, kinematic: Model) -> dict[str, Any]:
    predictor: Predictor = KinematicPredictor(workshop.profile, kinematic)
    if model.network:
        predictor = NetworkPredictor(workshop.profile, model, predictor)
    exact, mixed = workshop.cases("test", 0.0), workshop.cases("test")
    return score(lambda case: predictor.predict(case.situation), exact, mixed, model.bounds.coverage.tolist())


def oracle_model(workshop: Workshop) -> tuple[Model, dict[str, Any]]:
    """The oracle errs only by the gusts that it cannot foresee, so its bound reads only how rough and long they are."""
    point_mass = PointMass(workshop.profile, workshop.constants)

    def answers(part: Part) -> list[tuple[Case, Floats32, Prediction]]:
        answered = []
        for case, blind_m in zip(workshop.cases(part, 0.0), workshop.flown(part).blind_path_m, strict=True):
            times_s, _, window = point_mass.guess(case.situation)
            answered.append(
                (case, window, Prediction(times_s, resample_path(blind_m, FLOWN_STEP_S, times_s), times_s, times_s))
            )
        return answered

    flights = answers("oracle-calibration")
    features = np.array([window for _, window, _ in flights])
    sizes_m = error_sizes_m(np.array([case.flown_at(p.times_s) - p.path_m for case, _, p in flights], np.float32))
    split = len(flights) // 3
    shape = fit_shape(features[:split] * _ORACLE_FEATURES, sizes_m[:split], feature_range(workshop.problem.train_x))
    bounds = calibrate(shape, features[split:], sizes_m[split:])

    tested = answers("oracle-test")
    cases = [case for case, _, _ in tested]
    predictions = {id(case): Prediction(*blind[:2], *bounds.at(window)[:2]) for case, window, blind in tested}
    scores = score(lambda case: predictions[id(case)], cases, cases, bounds.coverage.tolist())
    return Model("oracle", fingerprint(workshop.profile), workshop.constants, bounds), scores
