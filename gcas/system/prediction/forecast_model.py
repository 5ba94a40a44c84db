"""A trained forecast, of a track or in the loop."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.system.prediction.folder import read_folder, write_folder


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
        description = {"name": self.name, "trained_for": self.trained_for, "settings": self.settings}
        write_folder(folder, description | {"times_s": self.times_s.tolist()}, self.network)


def load_forecast_model(folder: Path, task: str, fingerprint: dict[str, Any], cure: str) -> ForecastModel:
    """Refused, with the cure, unless it is whole and was trained for this task and fingerprint."""
    try:
        description, network = read_folder(folder, task)
        trained_for, times_s = dict(description["trained_for"]), np.array(description["times_s"], float)
        if not (times_s.size and (np.diff(times_s, prepend=0) > 0).all()):
            raise ValueError("times_s must rise")
        settings = description["settings"] | {"task": task}
        model = ForecastModel(str(description["name"]), trained_for, times_s, settings, network or b"")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: not a whole forecast model ({error}). {cure}") from error
    if differences := [key for key, value in fingerprint.items() if trained_for.get(key) != value]:
        raise InputError(f"{folder}: this forecast model was trained for other {', '.join(differences)}. {cure}")
    return model
