"""A trained network as a forecaster of tracks. It runs on LiteRT, so using one needs no TensorFlow."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline

from gcas.core.compiled import Floats, Floats32
from gcas.core.errors import InputError
from gcas.system.prediction.folder import TRACK_FORECAST
from gcas.system.prediction.forecast_model import ForecastModel, load_forecast_model
from gcas.system.prediction.inference import Network
from gcas.tracks.forecasting.cards import save_with_card
from gcas.tracks.forecasting.features import FEATURES, FINGERPRINT, describe, kind_of
from gcas.tracks.forecasting.frames import PATH_AXES, mirror_signs
from gcas.tracks.forecasting.references import References
from gcas.tracks.forecasting.validation import Bound
from gcas.tracks.sampling import seconds_of
from gcas.tracks.track import CleanTrack, Rows

_CURE = "Name a folder that `gcas forecast --save-models` wrote, such as models/c-cla."


class NetworkForecaster:
    """The baselines' guess, plus the network's correction.

    Attributes:
        fallback: The baseline that forecasts in the network's place, if validation showed no gain. Otherwise None.
        bounds: The error bound at each time that it was trained for. A model that release 0.1.0 saved has none.
    """

    def __init__(self, model: ForecastModel) -> None:
        self.model = model
        self._references = References.from_json(model.settings)
        self._kinds = list(model.settings["kinds"])
        self.fallback: str | None = model.settings.get("fallback")
        self.bounds = [Bound.model_validate(bound) for bound in model.settings.get("bounds", [])]
        if self.fallback not in (None, *self._references.baselines):
            raise ValueError("fallback must name a baseline")
        self._network = Network(model.network)
        if self._network.outputs != 3 * len(model.times_s):
            raise ValueError("its settings do not belong to its network")

    def forecast(self, track: CleanTrack, rows: Rows, horizons_s: ArrayLike) -> Floats:
        wanted_s, times_s = seconds_of(horizons_s), self.model.times_s
        if wanted_s.max() > times_s[-1]:
            raise InputError(
                f"'{self.model.name}' was trained to look {times_s[-1]:g} s ahead, not {wanted_s.max():g} s. "
                "Train it again with a longer --horizon."
            )
        if kind_of(track) not in self._kinds:
            raise InputError(
                f"{track.source}: '{self.model.name}' learnt from no track {kind_of(track)}, which this one is. "
                "Train it on tracks with the same columns."
            )
        if self.fallback:
            return self._references.baselines[self.fallback].forecast(track, rows, wanted_s)
        features, frames = describe(track, rows, self._references, float(times_s[-1]))
        # A left turn is the mirror of a right one, so the mirrored window gives a second opinion.
        mirrored_m = self._answers_m(features * mirror_signs(FEATURES)) * mirror_signs(PATH_AXES)
        answers_m = (self._answers_m(features) + mirrored_m) / 2
        between = make_interp_spline([0, *times_s], np.pad(answers_m, ((0, 0), (1, 0), (0, 0))), k=1, axis=1)
        return np.asarray(self._references.guess(track, rows, wanted_s) + between(wanted_s) @ frames)

    def _answers_m(self, windows: Floats32) -> Floats:
        return np.array([self._network(window) for window in windows], float).reshape(len(windows), -1, 3)

    def save(self, folder: str | os.PathLike[str]) -> None:
        save_with_card(self.model, Path(folder))


def load_forecaster(folder: str | os.PathLike[str]) -> NetworkForecaster:
    """Read a trained forecaster of tracks.

    Args:
        folder: A model's folder, such as one that `gcas forecast --save-models` wrote.

    Returns:
        The forecaster, whose `forecast` takes a cleaned track, its rows and horizons in seconds.
    """
    model = load_forecast_model(Path(folder), TRACK_FORECAST, FINGERPRINT, _CURE)
    try:
        return NetworkForecaster(model)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder}: not a whole forecast model ({error}). {_CURE}") from error
