"""Loading a JSBSim model so that it opens no socket, writes no file and computes nothing that flight does not need."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Any
from xml.etree import ElementTree

import jsbsim
from cachetools import LRUCache

from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.world.alterations import correct, make_adjustable
from gcas.world.factoring import factor_axes
from gcas.world.model_files import MAIN, main_file, read_model, written_files

_UNUSED_MODELS = ("FGGroundReactions", "FGBuoyantForces", "FGInput", "FGOutput")
# As a thread ends, JSBSim lets go of its logger without Python's lock, which is safe only if that does not free it.
_SILENT = jsbsim.FGLogger()
_prepared: LRUCache[object, tuple[dict[Path, int | None], dict[str, bytes]]] = LRUCache(16)
_preparing = Lock()


class _Complaints(jsbsim.FGLogger):  # type: ignore[misc, unused-ignore]
    """Keeps JSBSim's errors, and prints nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self._is_error = "", False

    def set_level(self, level: Any) -> None:
        self._is_error = level in (jsbsim.LogLevel.ERROR, jsbsim.LogLevel.FATAL)

    def message(self, message: str) -> None:
        if self._is_error:
            self.text += message

    def flush(self) -> None:
        self.text += "\n"


def load_airframe(profile: Profile, adjustable: bool = False) -> Any:
    """A fresh JSBSim executive. A reset one would carry state from flight to flight.

    An `adjustable` one also has the properties that make it differ from its model.
    """
    jsbsim.set_logger(_SILENT)
    executive = jsbsim.FGFDMExec(None)
    # JSBSim would otherwise spend much of the loading on a description of the model.
    executive.set_debug_level(0)
    executive.set_dt(1 / profile.step_rate_hz)
    with tempfile.TemporaryDirectory(prefix="gcas-") as scratch:
        for name, content in _safe_files(profile, adjustable).items():
            Path(scratch, name).write_bytes(content)
        executive.set_aircraft_path(scratch)
        _or_refuse(lambda: executive.load_model(MAIN, False), profile)
    if not executive.get_propulsion().get_num_engines():
        raise InputError(f"The model '{profile.jsbsim_model}' will not trim in level flight: it has no engine.")
    idle = (
        ()
        if "external_reactions/" in executive.query_property_catalog("external_reactions/")
        else ("FGExternalReactions",)
    )
    for model in (*_UNUSED_MODELS, *idle):
        executive[f"simulation/models/{model}/enabled"] = 0
    return executive


def first_run(executive: Any, profile: Profile) -> None:
    """Run the initial condition, which is when JSBSim finds a property missing."""
    _or_refuse(executive.run_ic, profile)


def _or_refuse(attempt: Callable[[], object], profile: Profile) -> None:
    if (reason := complaint_of(attempt)) is not None:
        raise InputError(f"JSBSim cannot load the model '{profile.jsbsim_model}': {reason}")


def complaint_of(attempt: Callable[[], object]) -> str | None:
    """JSBSim's own reason why a call to it raised an error or returned False. None if it succeeded."""
    jsbsim.set_logger(complaints := _Complaints())
    try:
        if attempt() is not False:
            return None
    except (RuntimeError, ValueError) as error:
        complaints.text += f"\n{error}"
    finally:
        jsbsim.set_logger(_SILENT)
    # The places that it names are in the copy that it was given.
    lines = re.sub(r"In file .*?: line -?\d+", "", complaints.text).splitlines()
    return " ".join(dict.fromkeys(" ".join(line.split()) for line in lines if line.strip()))


def _safe_files(profile: Profile, adjustable: bool) -> dict[str, bytes]:
    key = profile.jsbsim_model, profile.omit, profile.corrections, adjustable
    with _preparing:
        if key not in _prepared or any(_modified_ns(path) != then for path, then in _prepared[key][0].items()):
            model, files = read_model(main_file(profile.jsbsim_model), profile.omit)
            for correction in profile.corrections:
                correct(model, correction)
            factor_axes(model, ElementTree.tostring(model, "unicode"))
            if adjustable:
                make_adjustable(model)
            _prepared[key] = {path: _modified_ns(path) for path in files}, written_files(model)
        return _prepared[key][1]


def _modified_ns(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
