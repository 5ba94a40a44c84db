"""The data behind the shipped predictors, for a model that is trained with any other library."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gcas.core.compiled import Floats32
from gcas.core.errors import InputError
from gcas.core.exchange import Prediction, Predictor, Situation
from gcas.core.profile import Profile, load_profile
from gcas.learning.recovery_data import FEWEST_FOR_FULL_COVERAGE, prepared_data
from gcas.learning.training import WORK_FOLDER, default_folder
from gcas.system.prediction.features import FEATURES, corrected
from gcas.system.prediction.kinematic import PointMass

Correct = Callable[[Floats32], ArrayLike]


class Examples(NamedTuple):
    """Recoveries flown in JSBSim. Each appears twice: sensed exactly, and sensed with noise and latency."""

    features: Floats32
    """The inputs, unscaled, as (examples, cycles, features). The last cycle is the present one."""
    corrections_m: Floats32
    """The flown path less the point mass's, as (examples, outputs): ahead, aside and up at each point but the first."""


@dataclass(frozen=True)
class RecoveryExamples:
    """Four sets of examples that share no flight."""

    training: Examples
    validation: Examples
    """For choosing settings and when to stop."""
    calibration: Examples
    """`gcas.calibrate` sizes the bound on these flights, so fit nothing to them."""
    test: Examples
    """A card's figures come from these flights, so fit nothing to them either."""
    point_mass: dict[str, float]
    """The fitted constants of the point mass whose path is corrected."""
    feature_names: tuple[str, ...] = FEATURES
    """The names along the last axis of the features."""

    def predictor(self, correct: Correct) -> Callable[[Profile], Predictor]:
        """Make a predictor of a model that was fitted to these examples. It has no bound until it is calibrated.

        Args:
            correct: Takes one example's features and returns its row of corrections, in metres.

        Returns:
            The factory to give to `gcas.register_predictor`.
        """
        return partial(_Correcting, correct, self.point_mass)


def recovery_examples(
    aircraft: str = "f16",
    flights: int = FEWEST_FOR_FULL_COVERAGE,
    *,
    workers: int | None = None,
    work: str | os.PathLike[str] | None = None,
) -> RecoveryExamples:
    """Fly, or read again, the recoveries that `gcas.train` learns from. It needs no TensorFlow.

    Args:
        aircraft: A bundled aircraft, or the path of a profile.
        flights: How many recoveries to learn from. More are flown for the other three sets.
        workers: How many processes to use. By default there is one for each core.
        work: Keeps the flown recoveries. By default it is the folder that `gcas.train` uses.

    Returns:
        The training, validation, calibration and test examples, and the names of their features.
    """
    folder = Path(work or default_folder(aircraft) / WORK_FOLDER)
    with prepared_data(load_profile(aircraft), flights, folder, workers) as data:
        valid, calibration, test = data.samples("validation"), data.samples("calibration"), data.samples("test")
        return RecoveryExamples(
            Examples(data.problem.train_x, data.problem.train_y),
            Examples(valid.features, valid.corrections_m),
            Examples(calibration.features, calibration.corrections_m),
            Examples(test.features, test.corrections_m),
            data.constants,
        )


class _Correcting:
    def __init__(self, correct: Correct, constants: dict[str, float], profile: Profile) -> None:
        self._correct, self._point_mass = correct, PointMass(profile, constants)

    def predict(self, situation: Situation) -> Prediction:
        times_s, path_m, features = self._point_mass.guess(situation)
        # A gap in the history would make most libraries raise. A path that is not finite yields to `kinematic`.
        correction_m = np.full(path_m[1:].size, np.nan, np.float32)
        if np.isfinite(features).all():
            correction_m = np.array(self._correct(features), np.float32).ravel()
        if len(correction_m) != path_m[1:].size:
            raise InputError(f"The model must return {path_m[1:].size} corrections, not {len(correction_m)}.")
        path_m, _ = corrected(situation.history, times_s, path_m, situation.roll_direction, correction_m)
        return Prediction(times_s, path_m, 0 * times_s, 0 * times_s)
