"""Fitting the point mass's constants to flown recoveries."""

import numpy as np
from scipy.optimize import least_squares

from gcas.core.compiled import Boxed, Floats, Floats32, Records, kernel
from gcas.core.profile import Profile
from gcas.core.state import States, states_of
from gcas.learning.samples import FLOWN_STEP_S, Case
from gcas.system.prediction.performance import FITTED, constants_of
from gcas.system.prediction.point_mass import first_guess, resample_path

_FLIGHTS = 2000
_AXIS_WEIGHTS = np.array([0.12, 0.12, 0.6])
_OUTLIER_M = 25.0


def fit_point_mass(cases: list[Case], profile: Profile) -> dict[str, float]:
    """Least squares on the whole path, with the lowest point counting most, and the wildest flights tamed."""
    cases = [case for case in cases if case.exact][:_FLIGHTS]
    states, laws = states_of(*(case.situation.state for case in cases)), np.concatenate([case.law for case in cases])
    laws, flown_m = laws.astype(cases[0].law.dtype), np.array([case.flown_m for case in cases])

    def errors_m(fitted: Floats) -> Floats:
        return _errors_m(states, laws, flown_m, constants_of(profile, dict(zip(FITTED, fitted, strict=True)))).ravel()

    first, least, most = np.array(list(FITTED.values())).T
    fit = least_squares(
        errors_m,
        first,
        bounds=(least, most),
        loss="soft_l1",
        f_scale=_OUTLIER_M,
        x_scale=most - least,
        max_nfev=40,
        ftol=1e-4,
    )
    return dict(zip(FITTED, fit.x.tolist(), strict=True))


@kernel
def _errors_m(states: States, laws: Records, flown_m: Floats32, aircraft: Boxed) -> Floats:
    errors_m = np.empty((len(states), 9, 3))
    for flight in range(len(states)):
        times_s, path_m = first_guess(states[flight], laws[flight], aircraft[0], 0.0)
        true_m = resample_path(flown_m[flight], FLOWN_STEP_S, times_s)
        errors_m[flight, :-1] = (path_m - true_m)[2::4] * _AXIS_WEIGHTS
        errors_m[flight, -1] = path_m[:, 2].min() - true_m[:, 2].min()
    return errors_m
