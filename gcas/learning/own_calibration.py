"""Giving any predictor the bound and the card that a trained one gets."""

import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from gcas.core.compiled import Floats32
from gcas.core.errors import InputError
from gcas.core.exchange import Predictor
from gcas.core.profile import Escape, Profile, load_profile
from gcas.learning.finishing import measured_bounds, predictor_scores
from gcas.learning.recovery_data import FEWEST_FOR_FULL_COVERAGE, RecoveryData, prepared_data
from gcas.learning.samples import Case, corrections_m
from gcas.learning.training import WORK_FOLDER, Made
from gcas.system.prediction.catalogue import aliases, best_kinematic, canonical_name, make_predictor
from gcas.system.prediction.folder import CALIBRATION, require_room
from gcas.system.prediction.kinematic import PointMass
from gcas.system.prediction.model import Model, fingerprint
from gcas.system.prediction.plugin import CalibratedPredictor, retimed_m
from gcas.system.prediction.signature import signature_of

_QUESTIONS = 6
_LEAST_ANSWERED_SHARE = 0.25


def calibrate(
    predictor: str,
    out: str | os.PathLike[str],
    *,
    aircraft: str = "f16",
    flights: int = FEWEST_FOR_FULL_COVERAGE,
    workers: int | None = None,
    work: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Measure a predictor's error bound as a trained model's is measured, and write it with a card.

    Args:
        predictor: The name of a registered, installed or built-in predictor, or a model's folder.
        out: The folder for the calibration. A scenario names it as `gcas.calibration`.
        aircraft: A bundled aircraft, or the path of a profile.
        flights: The size of the data set, as `gcas.train` counts it. A smaller one gives a bound that is stated
            for a smaller share of flights.
        workers: How many processes fly the recoveries. By default there is one for each core.
        work: Keeps the flown recoveries, which a training can share. By default it is `out`/.work.

    Returns:
        The scores of the calibrated predictor on test flights.
    """
    name, profile, folder = canonical_name(predictor), load_profile(aircraft), Path(out)
    if name == "oracle":
        raise InputError("'oracle' flies the real recovery, so it needs no calibration.")
    name = str(Path(name).resolve()) if Path(name).name != name else name
    make = partial(make_predictor, name, aircraft)
    usual = make(profile)
    require_room(folder, CALIBRATION)
    with prepared_data(profile, flights, Path(work or folder / WORK_FOLDER), workers) as data:
        cases = data.shaping_cases(), data.sensed_twice("calibration")
        answers_m = [_answers_m(data, some, usual, make) for some in cases]
        if (share := min(np.isfinite(some).all(axis=1).mean() for some in answers_m)) < _LEAST_ANSWERED_SHARE:
            raise InputError(
                f"The predictor '{name}' gave a finite path of its own in only {share:.0%} of the flights, which is "
                "too few to calibrate. Check that it returns finite paths and bounds that are not negative."
            )
        bounds, questions = measured_bounds(data, *answers_m), [case.situation for case in cases[1][:_QUESTIONS]]
        settings = {"task": CALIBRATION, "calibrates": name, "aliases": aliases(name), "flights": flights}
        settings["signature"] = signature_of(partial(make, profile), questions)
        point_mass, fallback = PointMass(profile, data.constants), best_kinematic(aircraft, profile)
        scores = predictor_scores(data, CalibratedPredictor(usual, point_mass, bounds, fallback), bounds)
        model = Model(Path(name).name, fingerprint(profile), data.constants, bounds, settings=settings)
        Made(model, {"scores": scores}).save(folder, data)
    return scores


def _answers_m(
    data: RecoveryData, cases: list[Case], usual: Predictor, make: Callable[[Profile], Predictor]
) -> Floats32:
    """Each predicted path as a correction to the point mass's, which is how a network answers. NaN where it yields."""
    point_mass, answers_m = PointMass(data.profile, data.constants), []
    for case in track(cases, "Asking the predictor", console=Console(stderr=True)):
        situation = case.situation
        is_usual = case.law[0] == point_mass.laws[situation.way_out][0]
        times_s, path_m, _ = point_mass.guess(situation, 1, case.law)
        answer = (usual if is_usual else make(_flown_by(case, data.profile))).predict(situation)
        answer_m = corrections_m(situation, times_s, path_m, retimed_m(answer, times_s))
        answers_m.append(answer_m * math.nan if answer.fallback else answer_m)
    return np.array(answers_m, np.float32)


def _flown_by(case: Case, profile: Profile) -> Profile:
    """The profile with the settings of the law that this flight had, as a scenario would give it to a predictor."""
    law = case.law[0]
    limits = {
        "onset_g_per_s": float(law["onset_g_per_s"]),
        "roll_rate_limit_deg_per_s": math.degrees(law["most_roll_radps"]),
    }
    escape = Escape(bank_deg=round(math.degrees(law["bank_rad"]), 12), climb_deg=math.degrees(law["climb_rad"]))
    return profile.recovering_with(
        pull_from_bank_deg=math.degrees(law["pull_from_rad"]),
        escapes=None if case.situation.escape in profile.recovery.escapes else {case.situation.escape: escape},
        **{key: limit for key, limit in limits.items() if math.isfinite(limit)},
    )
