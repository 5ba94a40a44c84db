"""Finding a predictor by name: shipped, trained by the user, or plugged in."""

from pathlib import Path

from gcas.core import registry
from gcas.core.errors import InputError
from gcas.core.exchange import Predictor
from gcas.core.profile import Profile, bundled_aircraft, load_profile, profile_path
from gcas.core.settings import same_name
from gcas.system.prediction.bounds import Bounds
from gcas.system.prediction.kinematic import KinematicPredictor
from gcas.system.prediction.model import MODEL_FILE, Model, load_model
from gcas.system.prediction.network import NetworkPredictor
from gcas.system.prediction.plugin import CheckedPredictor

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
_CALIBRATED_SCALE, _WELL_CALIBRATED = 0.7, 0.995


def describe_predictors() -> dict[str, str]:
    return BUILT_IN | {name: f"Installed: {path}" for name, path in registry.installed("predictor").items()}


def canonical_name(name: str) -> str:
    return same_name(name, BUILT_IN) or name


def trained_model(name: str, aircraft: str, profile: Profile) -> Model:
    """A model by name or folder, refused unless it was trained for this profile."""
    folder = profile_path(aircraft).parent / name if name in BUILT_IN else Path(name)
    if name in BUILT_IN and not (folder / MODEL_FILE).exists():
        raise InputError(
            f"gcas.predictor: the {profile.title} has no trained '{name}'. "
            f"Make one with `gcas train --aircraft {aircraft} --predictors {name}`."
        )
    model = load_model(folder)
    # The point mass integrates whatever load factor it is given; a network has only seen one.
    compared = profile if model.network else profile.recovering_at(model.trained_for.get("load_factor_g"))
    if differences := model.differences(compared):
        cure = 'Use gcas.predictor = "kinematic", or train' if model.network else "Train"
        raise InputError(
            f"gcas.predictor: '{name}' was trained for {'; '.join(differences[:3])}. "
            f"{cure} a model for this scenario with `gcas train`."
        )
    return model


def make_predictor(name: str, aircraft: str, profile: Profile) -> Predictor:
    """Any predictor but the oracle, which needs the world."""
    name = canonical_name(name)
    if registry.is_registered("predictor", name) or not (name in BUILT_IN or Path(name).is_absolute()):
        return CheckedPredictor(name, _plugged_in(name)(profile), make_predictor("kinematic", aircraft, profile))
    model = trained_model(name, aircraft, profile)
    if model.network is None:
        return KinematicPredictor(profile, model)
    beside = Path(name).parent / "kinematic"
    fallback = str(beside) if name not in BUILT_IN and beside.is_dir() else "kinematic"
    return NetworkPredictor(profile, model, KinematicPredictor(profile, trained_model(fallback, aircraft, profile)))


def usual_bound_scale(predictor: Predictor) -> float:
    """A calibrated bound holds at every point of the path, and only the lowest point can meet the ground."""
    bounds: Bounds | None = getattr(predictor, "bounds", None)
    return _CALIBRATED_SCALE if bounds and bounds.coverage[0] >= _WELL_CALIBRATED else 1.0


def profile_flown(aircraft: str, predictor: str) -> Profile:
    """The aircraft's profile, but as it was for a model of the user's from before that aircraft had a damper."""
    profile = load_profile(aircraft)
    own_model = Path(predictor).is_absolute() and same_name(aircraft, bundled_aircraft())
    if own_model and "damper" not in load_model(Path(predictor)).trained_for:
        return profile.model_copy(update={"damper": None})
    return profile


def _plugged_in(name: str) -> registry.Factory:
    try:
        return registry.find("predictor", name)
    except InputError as error:
        raise InputError(f"gcas.predictor: {error} Write a model's folder as ./name.") from None
