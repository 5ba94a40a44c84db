"""Loading a JSBSim model so that it opens no socket, writes no file and computes nothing that flight does not need."""

import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jsbsim

from gcas.errors import InputError
from gcas.flight.profile import Profile
from gcas.flight.state import STEP_S

_UNUSED_MODELS = ("FGGroundReactions", "FGBuoyantForces", "FGInput", "FGOutput")


def load_airframe(profile: Profile) -> Any:
    """A fresh JSBSim executive. A reset one would carry state from flight to flight."""
    jsbsim.set_logger(jsbsim.FGLogger())
    executive = jsbsim.FGFDMExec(None)
    executive.set_dt(STEP_S)
    with tempfile.TemporaryDirectory(prefix="gcas-") as scratch:
        for name, content in _safe_files(profile.jsbsim_model, profile.omit).items():
            target = Path(scratch) / name
            target.parent.mkdir(exist_ok=True, parents=True)
            target.write_bytes(content)
        executive.set_aircraft_path(scratch)
        try:
            loaded = executive.load_model(profile.jsbsim_model, False)
        except jsbsim.BaseError as error:
            raise InputError(f"JSBSim cannot load the model '{profile.jsbsim_model}': {error}") from error
    if not loaded:
        raise InputError(f"JSBSim cannot load the model '{profile.jsbsim_model}'.")
    for model in _UNUSED_MODELS:
        executive[f"simulation/models/{model}/enabled"] = 0
    return executive


@lru_cache(maxsize=8)
def _safe_files(model: str, omit: tuple[str, ...]) -> dict[Path, bytes]:
    folder = Path(jsbsim.get_default_root_dir()) / "aircraft" / model
    main = folder / f"{model}.xml"
    if not main.is_file():
        raise InputError(f"jsbsim_model: JSBSim has no aircraft named '{model}'.")
    root = ElementTree.parse(main).getroot()
    # At the top level these two are sockets and log files. Deeper down they are wiring.
    root[:] = [child for child in root if child.tag not in ("input", "output")]
    for parent in root.iter():
        parent[:] = [child for child in parent if child.get("name", child.get("file")) not in omit]
    files = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.xml")}
    return files | {Path(main.name): ElementTree.tostring(root)}
