"""Finding a predictor by name: shipped, trained by the user, or plugged in."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gcas.core import registry
from gcas.core.errors import InputError
from gcas.core.exchange import Predictor
from gcas.core.profile import Profile, load_profile, profile_path
from gcas.core.settings import same_name
from gcas.system.prediction.bounds import Bounds
from gcas.system.prediction.folder import MODEL_FILE
from gcas.system.prediction.kinematic import KinematicPredictor, PointMass
from gcas.system.prediction.model import Model, fingerprint, load_model
from gcas.system.prediction.network import NetworkPredictor
from gcas.system.prediction.performance import rough_fit
from gcas.system.prediction.plugin import CalibratedPredictor, CheckedPredictor
from gcas.system.prediction.signature import answers_as_signed

BUILT_IN = {
    "kinematic": "A point mass with fitted constants",
    "lstm": "LSTM",
    "cnn-lstm": "CNN-LSTM",
    "cla": "CNN-LSTM-attention",
    "c-cla": "CNN-LSTM-attention, tuned by the Crested Porcupine Optimizer",
    "bp": "One hidden layer, fitted by Levenberg-Marquardt",
    "ssa-bp": "The same, started by Sparrow Search",
    "sine-ssa-bp": "The same, with the flock seeded by the sine map",
    "oracle": "Flies the real recovery in JSBSim, and so shows the limit",
}
NETWORKS = tuple(name for name in BUILT_IN if name not in ("kinematic", "oracle"))
_UNMEASURED_SHARE_OF_PATH = 0.1
_fingerprints: dict[str, tuple[Profile, dict[str, Any]]] = {}


class Prepared(NamedTuple):
    """A predictor, and what the trigger may know of it."""

    predictor: Predictor
    kinematic: KinematicPredictor
    bounds: Bounds | None
    """Its measured bound, if it has one."""
    is_built_in: bool


def describe_predictors() -> dict[str, str]:
    return BUILT_IN | {name: f"Installed: {path}" for name, path in registry.installed("predictor").items()}


def canonical_name(name: str) -> str:
    return same_name(name, BUILT_IN) or name


def trained_model(name: str, aircraft: str) -> Model:
    """A model by name or folder, refused unless it was trained for this aircraft and the standard law."""
    profile = load_profile(aircraft)
    folder = profile_path(aircraft).parent / name if name in BUILT_IN else Path(name)
    if name in BUILT_IN and not (folder / MODEL_FILE).exists():
        raise InputError(
            f"gcas.predictor: the {profile.title} has no trained '{name}'. "
            f'Make one with `gcas train --aircraft {shlex.quote(aircraft)} --predictors {name}`, or use "oracle".'
        )
    model = load_model(folder)
    if _fingerprints.get(aircraft, (None,))[0] is not profile:
        _fingerprints[aircraft] = profile, fingerprint(profile)
    again = f"`gcas train --again {shlex.quote(str(folder))} --aircraft {shlex.quote(aircraft)}`"
    if differences := model.differences(_fingerprints[aircraft][1]):
        raise InputError(
            f"gcas.predictor: '{name}' was trained for another aircraft or recovery law. It differs from the "
            f"{profile.title}'s in {', '.join(differences[:3])}. Train it again from its stored settings with {again}."
        )
    if not model.is_whole:
        raise InputError(
            f"{folder}: not a whole trained model (it has tables of the wrong size). Mend it with {again}."
        )
    return model


def kinematic_for(aircraft: str, profile: Profile, name: str = "kinematic") -> KinematicPredictor:
    model = trained_model(name, aircraft)
    return KinematicPredictor(PointMass(profile, model.point_mass), model.bounds)


def best_kinematic(aircraft: str, profile: Profile) -> KinematicPredictor:
    """The trained one if there is one, and else a rough one with a wide bound."""
    with suppress(InputError):
        return kinematic_for(aircraft, profile)
    width_m = _UNMEASURED_SHARE_OF_PATH * profile.reach_m
    return KinematicPredictor(PointMass(profile, rough_fit(profile)), Bounds.growing_to(width_m, width_m))


def prepare_predictor(name: str, aircraft: str, profile: Profile, calibration: str | None = None) -> Prepared:
    """Any predictor but the oracle, which needs the world. `profile` has the scenario's settings of the law."""
    name = canonical_name(name)
    prepared = _with_own_bound(name, aircraft, profile)
    if calibration is None or not (model := _calibration(calibration, name, aircraft)):
        return prepared
    point_mass, kinematic = PointMass(profile, model.point_mass), prepared.kinematic
    calibrated = CalibratedPredictor(prepared.predictor, point_mass, model.bounds, kinematic)
    return Prepared(calibrated, kinematic, model.bounds, prepared.is_built_in)


def _with_own_bound(name: str, aircraft: str, profile: Profile) -> Prepared:
    if is_plug_in(name):
        kinematic = best_kinematic(aircraft, profile)
        return Prepared(CheckedPredictor(name, _plugged_in(name, profile), kinematic), kinematic, None, False)
    model = trained_model(name, aircraft)
    if model.settings.get("calibrates"):
        raise InputError(f"gcas.predictor: {name} holds a calibration, not a predictor. Give it as gcas.calibration.")
    if model.network is None:
        kinematic = kinematic_for(aircraft, profile, name)
        return Prepared(kinematic, kinematic, model.bounds, True)
    beside = Path(name).parent / "kinematic"
    kinematic = kinematic_for(
        aircraft, profile, str(beside) if name not in BUILT_IN and beside.is_dir() else "kinematic"
    )
    return Prepared(NetworkPredictor(profile, model, kinematic), kinematic, model.bounds, True)


def make_predictor(name: str, aircraft: str, profile: Profile) -> Predictor:
    return prepare_predictor(name, aircraft, profile).predictor


def is_plug_in(name: str) -> bool:
    return registry.is_registered("predictor", name) or not (name in BUILT_IN or Path(name).is_absolute())


def aliases(name: str) -> list[str]:
    """A predictor's name, and the import path by which the command line would name the same one."""
    if not is_plug_in(name):
        return [Path(name).name]
    factory = registry.find("predictor", name)
    return [name, f"{factory.__module__}:{factory.__qualname__}"] if hasattr(factory, "__qualname__") else [name]


def _calibration(folder: str, name: str, aircraft: str) -> Model | None:
    """None if it is another predictor's and this is a trained model, which keeps its own bound in a comparison."""
    cure = f"Make one with `{shlex.join(['gcas', 'calibrate', name, '--aircraft', aircraft, '--out', 'DIR'])}`."
    try:
        model = trained_model(folder, aircraft)
        calibrated, is_named = model.settings["calibrates"], set(model.settings["aliases"]) & set(aliases(name))
        signature = model.settings["signature"]
    except (InputError, KeyError, TypeError) as error:
        raise InputError(f"gcas.calibration: {folder} is not a calibration for this aircraft. {cure}") from error
    if not is_named:
        if is_plug_in(name):
            raise InputError(f"gcas.calibration: {folder} was made for '{calibrated}', not for '{name}'. {cure}")
        return None
    if not answers_as_signed(make_predictor(name, aircraft, load_profile(aircraft)), signature):
        raise InputError(f"gcas.calibration: '{name}' no longer answers as it did when {folder} was made. {cure}")
    return model


def _plugged_in(name: str, profile: Profile) -> Predictor:
    try:
        registry.check_known("predictor", name)
    except InputError as error:
        raise InputError(f"gcas.predictor: {error} Write a model's folder as ./name.") from None
    predictor: Predictor = registry.build("predictor", name, profile)
    return predictor
