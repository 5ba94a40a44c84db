"""A trained forecast on disk: JSON and a LiteRT network. Loading one runs no code from it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.storage import read_json, replacing, write_json

FORMAT = 1
DESCRIPTION_FILE, NETWORK_FILE = "forecast.json", "forecast.tflite"


@dataclass(frozen=True, eq=False)
class ForecastModel:
    name: str
    trained_for: dict[str, Any]
    """The fingerprint: what the network reads, and of which aircraft."""
    times_s: Floats
    """The network answers with three corrections for each of these times ahead."""
    settings: dict[str, Any]
    network: bytes

    def save(self, folder: Path) -> None:
        with replacing(folder / NETWORK_FILE) as scratch:
            scratch.write_bytes(self.network)
        description = {
            "format": FORMAT,
            "name": self.name,
            "trained_for": self.trained_for,
            "times_s": self.times_s.tolist(),
            "settings": self.settings,
            "network_sha256": hashlib.sha256(self.network).hexdigest(),
        }
        write_json(folder / DESCRIPTION_FILE, description)


def load_forecast_model(folder: Path, fingerprint: dict[str, Any], cure: str) -> ForecastModel:
    """Refused, with the cure, unless it is whole and was trained for this fingerprint."""
    try:
        description, network = read_json(folder / DESCRIPTION_FILE), (folder / NETWORK_FILE).read_bytes()
        if description["format"] != FORMAT:
            raise ValueError(f"its format is {description['format']}, and this release reads {FORMAT}")
        if description["network_sha256"] != hashlib.sha256(network).hexdigest():
            raise ValueError(f"{NETWORK_FILE} is not the network that was saved")
        trained_for, times_s = dict(description["trained_for"]), np.array(description["times_s"], float)
        if not (times_s.size and (np.diff(times_s, prepend=0) > 0).all()):
            raise ValueError("times_s must rise")
        model = ForecastModel(str(description["name"]), trained_for, times_s, dict(description["settings"]), network)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: not a whole forecast model ({error}). {cure}") from error
    if differences := [key for key, value in fingerprint.items() if trained_for.get(key) != value]:
        raise InputError(f"{folder}: this forecast model was trained for other {', '.join(differences)}. {cure}")
    return model
