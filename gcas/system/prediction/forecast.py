"""The forecast in the loop: where the aircraft will go if the pilot carries on, from ten cycles of sensed state."""

import math
import shlex
from pathlib import Path
from typing import Any

import numpy as np

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.errors import InputError
from gcas.core.geometry import axes_of, dot
from gcas.core.profile import Profile, profile_path
from gcas.core.state import States
from gcas.core.units import GRAVITY_MPS2
from gcas.system.prediction.folder import IN_LOOP_FORECAST
from gcas.system.prediction.forecast_model import load_forecast_model
from gcas.system.prediction.inference import Network

FEATURES = (
    "path_down", "lift_down", "down_right", "roll_right", "pitch_rate", "yaw_right", "load_factor", "axial_g", "alpha",
    "slip_right", "airspeed", "mach", "speed", "pitch_stick", "stick_right", "throttle", "thrust_per_mass",
    "gust_lifting",
)  # fmt: skip
TIMES_S = np.arange(1.0, 21.0)
FOLDER = "forecast"
_COUNT = len(FEATURES)
# Gusts shake the load factor from cycle to cycle, so the arc is that of its mean.
_STEADYING_CYCLES = 5


def fingerprint(profile: Profile) -> dict[str, Any]:
    return {
        "jsbsim_model": Path(profile.jsbsim_model).stem,
        "gains": profile.gains.model_dump(mode="json"),
        "features": " ".join(FEATURES),
    }


@kernel
def describe(history: States, times_s: Floats) -> tuple[Floats32, Floats, Floats]:
    """The window of FEATURES; the arc that the present pull would fly; and the axes of the path, wing and lift.

    The arc and the axes are rows of north, east and up. The network corrects the arc along those axes.
    """
    features = np.empty((len(history), _COUNT), np.float32)
    for row in range(len(history)):
        state = history[row]
        speed_mps, path, lift, wing = axes_of(state)
        gust = (state["gust_north_mps"], state["gust_east_mps"], state["gust_down_mps"])
        cycle = (
            path[2], lift[2], wing[2], state["roll_rate_radps"], state["pitch_rate_radps"], state["yaw_rate_radps"],
            state["load_factor_g"], state["axial_g"], state["alpha_rad"], state["beta_rad"], state["airspeed_kcas"],
            state["mach"], speed_mps, state["pitch_stick"], state["roll_stick"], state["throttle"],
            state["thrust_n"] / state["mass_kg"], dot(gust, lift),
        )  # fmt: skip
        for column in range(_COUNT):
            features[row, column] = cycle[column]

    now, load_g = history[-1], history["load_factor_g"][-_STEADYING_CYCLES:].mean()
    speed_mps, path, lift, wing = axes_of(now)
    axes = np.array((path, wing, lift))
    axes[:, 2] *= -1
    turning_mps2 = GRAVITY_MPS2 * (wing[2] * axes[1] + (load_g + lift[2]) * axes[2])
    wind_mps = np.array([now["mean_wind_north_mps"], now["mean_wind_east_mps"], 0.0])
    rate_radps = max(math.sqrt(np.sum(turning_mps2**2)) / max(speed_mps, 1.0), 1e-4)
    arc_m = np.empty((len(times_s), 3))
    for point, time_s in enumerate(times_s):
        ahead_s = math.sin(rate_radps * time_s) / rate_radps
        inward_s2 = (1.0 - math.cos(rate_radps * time_s)) / rate_radps**2
        arc_m[point] = speed_mps * ahead_s * axes[0] + inward_s2 * turning_mps2 + time_s * wind_mps
    return features, arc_m, axes


class Forecast:
    """The model in the `forecast` folder beside an aircraft's profile."""

    def __init__(self, aircraft: str, profile: Profile) -> None:
        folder = profile_path(aircraft).parent / FOLDER
        options = ["--task", IN_LOOP_FORECAST, "--aircraft", aircraft, "--out", str(folder.parent)]
        cure = f'Use the trigger "time-to-impact", or train a model with `gcas train {shlex.join(options)}`.'
        if not folder.is_dir():
            raise InputError(f"gcas.trigger: the {profile.title} has no forecast model. {cure}")
        model = load_forecast_model(folder, IN_LOOP_FORECAST, fingerprint(profile), cure)
        self.times_s, self._network = model.times_s, Network(model.network)
        try:
            self._lowest, self._highest = np.array(model.settings["range"], np.float32).reshape(2, _COUNT)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{folder}: the range of the model's inputs is damaged. {cure}") from error

    def __call__(self, history: States) -> Floats | None:
        """North, east and up at each of `times_s`. None after a dropout, and outside the range of training."""
        features, arc_m, axes = describe(history, self.times_s)
        if not ((self._lowest <= features) & (features <= self._highest)).all():
            return None
        path_m: Floats = arc_m + self._network(features).reshape(-1, 3) @ axes
        return path_m if math.isfinite(path_m.sum()) else None
