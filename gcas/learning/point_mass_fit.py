"""Fitting the point mass's constants to flown recoveries."""

import numpy as np
from scipy.optimize import least_squares

from gcas.core.compiled import Floats
from gcas.core.profile import Profile
from gcas.learning.samples import Case
from gcas.system.coupling.law import law_settings
from gcas.system.prediction.point_mass import Constant, fly_point_mass

_FLIGHTS = 1500
_AXIS_WEIGHTS = (0.25, 0.25, 1.0)
_OUTLIER_M = 25.0
# First guess, least and most.
_SEARCH = {
    Constant.ROLL_RATE_RADPS: (2.5, 0.1, 10),
    Constant.ROLL_RATE_EXPONENT: (1.2, 0, 4),
    Constant.MAX_ROLL_RATE_RADPS: (3.0, 0.1, 10),
    Constant.ROLL_GAIN_PER_S: (2.5, 0.2, 5),
    Constant.ROLL_LAG_S: (0.15, 0.06, 2),
    Constant.AVAILABLE_G: (20.0, 1, 100),
    Constant.PITCH_DAMPING_MPS: (15.0, 0, 100),
    Constant.PULL_LAG_S: (0.2, 0.06, 3),
    Constant.FULL_PULL_LAG_S: (0.3, 0.06, 3),
    Constant.PULL_SHARE: (1.0, 0.8, 1.2),
    Constant.THRUST_G: (0.6, 0, 3),
    Constant.THRUST_G_PER_MACH: (0.2, -3, 3),
    Constant.IDLE_DRAG_G_PER_MACH: (0.7, -0.5, 5),
    Constant.ENGINE_LAG_S: (1.0, 0.1, 10),
    Constant.DRAG_G: (0.15, 0, 2),
    Constant.WAVE_DRAG_SHARE: (1.0, 0, 20),
    Constant.INDUCED_DRAG_G: (0.01, 0, 0.3),
    Constant.TRANSONIC_MACH: (0.9, 0.6, 1.3),
    Constant.AVAILABLE_G_MASS_EXPONENT: (0.6, -0.5, 1.5),
    Constant.SUPERSONIC_G_LOSS: (0.7, -0.5, 5),
    Constant.THROTTLE_CURVE: (0.01, -1, 1),
    Constant.ROLL_LOSS_UNDER_LIFT: (0.005, 0, 0.2),
    Constant.RIGHT_AILERON_G: (-0.1, -6, 6),
    Constant.LEFT_AILERON_G: (-0.1, -6, 6),
}


def fit_point_mass(cases: list[Case], profile: Profile) -> Floats:
    """Least squares on the whole path, with height counting most, and with the wildest flights tamed."""
    laws = {name: law_settings(profile.recovery, escape) for name, escape in profile.recovery.escapes.items()}

    def constants_of(fitted: Floats) -> Floats:
        return np.array([profile.gains.reference_kcas, profile.limits.usual_mass_kg, *fitted])

    def errors_m(fitted: Floats) -> Floats:
        constants, errors = constants_of(fitted), []
        for case in cases[:_FLIGHTS]:
            _, history, escape, side, latency_s, _ = case.situation
            times_s, path_m = fly_point_mass(history, laws[escape], constants, side, latency_s)
            errors.append((path_m - case.flown_at(times_s))[2::4])
        return np.asarray(np.array(errors) * _AXIS_WEIGHTS).ravel()

    first, least, most = np.array([_SEARCH[constant] for constant in list(Constant)[2:]]).T
    fit = least_squares(
        errors_m,
        first,
        bounds=(least, most),
        loss="soft_l1",
        f_scale=_OUTLIER_M,
        x_scale=most - least,
        max_nfev=25,
        ftol=1e-4,
    )
    return constants_of(fit.x)
