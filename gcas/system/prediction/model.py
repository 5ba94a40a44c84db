"""A trained predictor on disk: a folder of JSON and a LiteRT network. Loading one runs no code from it."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.storage import read_json, replacing, write_json
from gcas.system.coupling.law import LAW_VERSION
from gcas.system.prediction.bounds import RAMPS, Bounds
from gcas.system.prediction.features import FEATURES
from gcas.system.prediction.point_mass import Constant

FORMAT = 1
MODEL_FILE, BOUNDS_FILE, NETWORK_FILE = "model.json", "bounds.json", "network.tflite"


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    trained_for: dict[str, Any]
    constants: Floats
    """Those of the point mass whose path the network corrects."""
    bounds: Bounds
    network: bytes | None = None

    def differences(self, profile: Profile) -> list[str]:
        """How a profile differs from the one that the model was trained for."""
        wanted = fingerprint(profile)
        return [
            f"{key} = {self.trained_for.get(key)!s:.80}, not {wanted.get(key)!s:.80}"
            for key in wanted | self.trained_for
            if self.trained_for.get(key) != wanted.get(key)
        ]


def fingerprint(profile: Profile) -> dict[str, Any]:
    """Everything that decides what a recovery looks like and what a network reads."""
    return {
        "jsbsim_model": _model_identity(Path(profile.jsbsim_model)),
        **profile.recovery.model_dump(mode="json"),
        **profile.gains.model_dump(mode="json"),
        **({"damper": profile.damper.model_dump(mode="json")} if profile.damper else {}),
        "max_alpha_deg": profile.limits.max_alpha_deg,
        "usual_mass_kg": profile.limits.usual_mass_kg,
        "law_version": LAW_VERSION,
        "features": " ".join(FEATURES),
    }


def _model_identity(model: Path) -> str:
    """A user's own model is known by its content, so that it may move but not change."""
    return f"{model.stem} {hashlib.sha256(model.read_bytes()).hexdigest()[:12]}" if model.is_absolute() else model.name


def save_model(model: Model, folder: Path) -> None:
    if model.network is not None:
        with replacing(folder / NETWORK_FILE) as scratch:
            scratch.write_bytes(model.network)
    write_json(folder / BOUNDS_FILE, {"format": FORMAT} | model.bounds.to_json())
    description = {
        "format": FORMAT,
        "name": model.name,
        "has_network": model.network is not None,
        "trained_for": model.trained_for,
        "point_mass": {constant.name.lower(): model.constants[constant] for constant in Constant},
    }
    write_json(folder / MODEL_FILE, description)


def load_model(folder: Path) -> Model:
    try:
        return _read_model(folder, max((folder / name).stat().st_mtime_ns for name in (MODEL_FILE, BOUNDS_FILE)))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: not a whole trained model ({error}). Train it again with `gcas train`.") from error


@lru_cache(maxsize=32)
def _read_model(folder: Path, _modified_ns: int) -> Model:
    description = read_json(folder / MODEL_FILE)
    if description["format"] != FORMAT:
        raise ValueError(f"its format is {description['format']}, and this release reads {FORMAT}")
    bounds = Bounds.from_json(read_json(folder / BOUNDS_FILE))
    # The kernels trust these shapes.
    units, count = bounds.hidden.shape[-1], len(FEATURES)
    shapes = [array.shape for array in (bounds.lowest, bounds.highest, bounds.hidden, bounds.output, bounds.quantiles)]
    if shapes != [(count,), (count,), (count + 1, units), (units + 1, 2 * len(RAMPS)), (2, 2)]:
        raise ValueError(f"{BOUNDS_FILE} has tables of the wrong size")
    return Model(
        description["name"],
        description["trained_for"],
        np.array([description["point_mass"][constant.name.lower()] for constant in Constant], dtype=float),
        bounds,
        (folder / NETWORK_FILE).read_bytes() if description["has_network"] else None,
    )
