"""Loading a JSBSim model so that it opens no socket, writes no file and computes nothing that flight does not need."""

import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jsbsim

from gcas.core.errors import InputError, suggest
from gcas.core.profile import Correction, Profile
from gcas.core.settings import same_name
from gcas.world.alterations import correct, make_adjustable
from gcas.world.factoring import factor_axes

_UNUSED_MODELS = ("FGGroundReactions", "FGBuoyantForces", "FGInput", "FGOutput")


def load_airframe(profile: Profile, adjustable: bool = False) -> Any:
    """A fresh JSBSim executive. A reset one would carry state from flight to flight.

    An `adjustable` one also has the properties that make it differ from its model.
    """
    jsbsim.set_logger(jsbsim.FGLogger())
    executive = jsbsim.FGFDMExec(None)
    executive.set_dt(1 / profile.step_rate_hz)
    main = _main_file(profile.jsbsim_model)
    # A model kept in a tree like JSBSim's own finds its engines and systems two folders up.
    for kind, set_path in (("engine", executive.set_engine_path), ("systems", executive.set_systems_path)):
        if (shared := main.parent.parent.parent / kind).is_dir():
            set_path(str(shared))
    with tempfile.TemporaryDirectory(prefix="gcas-") as scratch:
        for name, content in _safe_files(
            main, main.stat().st_mtime_ns, profile.omit, profile.corrections, adjustable
        ).items():
            target = Path(scratch) / name
            target.parent.mkdir(exist_ok=True, parents=True)
            target.write_bytes(content)
        executive.set_aircraft_path(scratch)
        try:
            loaded = executive.load_model(main.stem, False)
        except jsbsim.BaseError as error:
            raise InputError(f"JSBSim cannot load the model '{profile.jsbsim_model}': {error}") from error
    if not loaded:
        raise InputError(f"JSBSim cannot load the model '{profile.jsbsim_model}'.")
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


def start_engines(executive: Any, profile: Profile) -> None:
    """Also the first run of the model, which is when JSBSim finds a property missing."""
    try:
        executive.run_ic()
    except jsbsim.BaseError as error:
        raise InputError(f"JSBSim cannot load the model '{profile.jsbsim_model}': {str(error).strip()}") from error
    executive["propulsion/set-running"] = -1


def _main_file(model: str) -> Path:
    if Path(model).is_absolute():
        if not Path(model).is_file():
            raise InputError(f"jsbsim_model: there is no file {model}.")
        return Path(model)
    folder = Path(jsbsim.get_default_root_dir()) / "aircraft"
    if (folder / model / f"{model}.xml").is_file():
        return folder / model / f"{model}.xml"
    names = [path.name for path in folder.iterdir() if path.is_dir()]
    if not (name := same_name(model, names)) or name == model:
        raise InputError(f"JSBSim has no aircraft named '{model}'. {suggest(model, names)}")
    return _main_file(name)


@lru_cache(maxsize=16)
def _safe_files(
    main: Path, _modified_ns: int, omit: tuple[str, ...], corrections: tuple[Correction, ...], adjustable: bool
) -> dict[Path, bytes]:
    try:
        root = ElementTree.parse(main).getroot()
    except ElementTree.ParseError as error:
        raise InputError(f"JSBSim cannot load {main}: it is not well-formed XML ({error}).") from error
    if root.tag != "fdm_config" or root.find("child") is not None:
        raise InputError(f"gcas cannot load {main}: it must be one aircraft's <fdm_config>, with no <child>.")
    # At the top level these two are sockets and log files. Deeper down they are wiring.
    root[:] = [child for child in root if child.tag not in ("input", "output")]
    for parent in root.iter():
        parent[:] = [child for child in parent if child.get("name", child.get("file")) not in omit]
    for correction in corrections:
        correct(root, correction)
    parts = [*main.parent.glob("*.xml"), *main.parent.glob("*/*.xml")]
    files = {path.relative_to(main.parent): path.read_bytes() for path in parts}
    factor_axes(root, b"".join([main.read_bytes(), *files.values()]).decode(errors="replace"))
    if adjustable:
        make_adjustable(root)
    return files | {Path(f"{main.stem}.xml"): ElementTree.tostring(root)}
