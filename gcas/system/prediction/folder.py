"""The folder of any trained model: JSON and a LiteRT network. Loading one runs no code from it."""

import hashlib
from pathlib import Path
from typing import Any

from gcas.core.errors import InputError
from gcas.core.storage import read_json, reading_stored, replacing, write_json

FORMAT = 1
MODEL_FILE, NETWORK_FILE = "model.json", "network.tflite"
RECOVERY, TRACK_FORECAST, IN_LOOP_FORECAST, CALIBRATION = (
    "recovery",
    "track-forecast",
    "in-loop-forecast",
    "calibration",
)
"""The tasks that a folder's model may be for."""
_OLDER_FORECAST_FILES = "forecast.json", "forecast.tflite"


def write_folder(folder: Path, description: dict[str, Any], network: bytes | None) -> None:
    """`description` has the model's `name`, what it was `trained_for`, and the `settings` that made it."""
    require_room(folder, description["settings"].get("task", RECOVERY))
    if network is not None:
        with replacing(folder / NETWORK_FILE) as scratch:
            scratch.write_bytes(network)
        description = description | {"network_sha256": hashlib.sha256(network).hexdigest()}
    write_json(folder / MODEL_FILE, {"format": FORMAT, "has_network": network is not None} | description)


def read_folder(folder: Path, *tasks: str) -> tuple[dict[str, Any], bytes | None]:
    """The description and the network of a model for one of these tasks. Damage raises the reader's own error."""
    stored = _stored_by_task(folder)
    if not (task := next((task for task in tasks if task in stored), None)):
        raise ValueError(f"it is for the task '{next(iter(stored))}'" if stored else f"it has no {MODEL_FILE}")
    description, network_path = stored[task]
    if description["format"] != FORMAT:
        raise ValueError(f"its format is {description['format']}, and this release reads {FORMAT}")
    network = network_path.read_bytes() if description.get("has_network", True) else None
    if network is not None and description.get("network_sha256") not in (None, hashlib.sha256(network).hexdigest()):
        raise ValueError(f"{network_path.name} is not the network that was saved")
    return description, network


def task_of(folder: Path) -> str | None:
    """None if the folder holds no model."""
    with reading_stored(folder / MODEL_FILE, "Restore it, or delete it and train the model anew."):
        return next(iter(_stored_by_task(folder)), None)


def require_room(folder: Path, task: str) -> None:
    """Refuse to replace a model with one for another task."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a model needs a folder. Choose another.")
    try:
        held = next(iter(_stored_by_task(folder)), task)
    except ValueError:
        return  # A damaged model is mended by training it again.
    if held != task:
        raise InputError(f"{folder} holds a model for the task '{held}', which would be lost. Choose another folder.")


def _stored_by_task(folder: Path) -> dict[str, tuple[dict[str, Any], Path]]:
    """Earlier releases named no task, and gave a forecast other file names, so it may lie beside a recovery model."""
    stored: dict[str, tuple[dict[str, Any], Path]] = {}
    for description_file, network_file in ((MODEL_FILE, NETWORK_FILE), _OLDER_FORECAST_FILES):
        if (folder / description_file).exists():
            description = read_json(folder / description_file)
            if not (isinstance(description, dict) and isinstance(settings := description.get("settings", {}), dict)):
                raise ValueError(f"{description_file} does not describe a model")
            older = IN_LOOP_FORECAST if "range" in settings else TRACK_FORECAST
            task = str(settings.get("task", RECOVERY if description_file == MODEL_FILE else older))
            stored.setdefault(task, (description, folder / network_file))
    return stored
