"""A trained predictor of recoveries, or the calibration of one, and its files."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.sharing import Shared
from gcas.core.storage import read_json, write_json
from gcas.system.coupling.fingerprint import behaviour, is_same_behaviour
from gcas.system.coupling.law import StandardRecovery
from gcas.system.prediction.bounds import Bounds
from gcas.system.prediction.features import FEATURES
from gcas.system.prediction.folder import CALIBRATION, FORMAT, RECOVERY, read_folder, write_folder
from gcas.system.prediction.performance import FITTED

BOUNDS_FILE = "bounds.json"


@dataclass(frozen=True, eq=False)
class Model(Shared):
    name: str
    trained_for: dict[str, Any]
    point_mass: dict[str, float]
    """The constants of the point mass whose path the network corrects."""
    bounds: Bounds
    network: bytes | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """Those with which it was made, so that it can be made again."""

    def differences(self, wanted: dict[str, Any]) -> list[str]:
        """What differs between a fingerprint and the one that the model was trained for."""
        stored = self.trained_for
        differing = [key for key in wanted if key != "law" and stored.get(key) != wanted[key]]
        if not differing and not is_same_behaviour(stored.get("law", []), wanted["law"]):
            return ["recovery law"]
        return differing

    @property
    def is_whole(self) -> bool:
        """The kernels trust the shapes of its tables."""
        return self.bounds.is_whole and FITTED.keys() <= self.point_mass.keys()


def fingerprint(profile: Profile) -> dict[str, Any]:
    """Everything in an aircraft's own profile that decides what a recovery looks like and what a network reads."""
    return {
        "jsbsim_model": _model_identity(Path(profile.jsbsim_model)),
        "corrections": [correction.model_dump() for correction in profile.corrections],
        "step_rate_hz": [profile.step_rate_hz, profile.half_steps_above_kcas],
        **profile.recovery.model_dump(mode="json"),
        **profile.gains.model_dump(mode="json"),
        "damper": profile.damper and profile.damper.model_dump(mode="json"),
        "max_alpha_deg": profile.limits.max_alpha_deg,
        "usual_mass_kg": profile.limits.usual_mass_kg,
        "features": " ".join(FEATURES),
        "law": behaviour(StandardRecovery(profile), profile),
    }


def _model_identity(model: Path) -> str:
    """A user's own model is known by its content, so that it may move but not change."""
    return f"{model.stem} {hashlib.sha256(model.read_bytes()).hexdigest()[:12]}" if model.is_absolute() else model.name


def save_model(model: Model, folder: Path) -> None:
    description = {key: getattr(model, key) for key in ("name", "settings", "trained_for", "point_mass")}
    write_json(folder / BOUNDS_FILE, {"format": FORMAT} | model.bounds.to_json())
    write_folder(folder, description, model.network)


def load_model(folder: Path) -> Model:
    """Any model opens, even one that was trained for an aircraft or a law that has since changed."""
    try:
        return _read_model(folder, max((path.stat().st_mtime_ns for path in folder.glob("*.json")), default=0))
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{folder}: not a whole trained model ({error}). Train it again with `gcas train`.") from error


@lru_cache(maxsize=32)
def _read_model(folder: Path, _modified_ns: int) -> Model:
    description, network = read_folder(folder, RECOVERY, CALIBRATION)
    return Model(
        description["name"],
        dict(description["trained_for"]),
        {name: float(value) for name, value in description["point_mass"].items()},
        Bounds.from_json(read_json(folder / BOUNDS_FILE)),
        network,
        dict(description.get("settings", {})),
    )
