"""JSBSim's own trim of its own models, with none of gcas's loading or starting."""

import shutil
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import jsbsim

STOCK = Path(jsbsim.get_default_root_dir()) / "aircraft"
AIRSPEEDS_KCAS = (30, 100, 150, 250)


def trimmed_airspeeds_kcas(name):
    """Those at which JSBSim trims the model in level flight, at 1,000 ft with its engines running."""
    jsbsim.set_logger(jsbsim.FGLogger())
    with tempfile.TemporaryDirectory() as scratch:
        main = shutil.copytree(STOCK / name, Path(scratch) / name) / f"{name}.xml"
        model = ElementTree.parse(main)
        # These are sockets and log files.
        model.getroot()[:] = [part for part in model.getroot() if part.tag not in ("input", "output")]
        model.write(main)
        return [airspeed_kcas for airspeed_kcas in AIRSPEEDS_KCAS if _trims(scratch, name, airspeed_kcas)]


def _trims(folder, name, airspeed_kcas):
    executive = jsbsim.FGFDMExec(None)
    executive.set_debug_level(0)
    executive.set_aircraft_path(folder)
    try:
        if not (executive.load_model(name) and executive.get_propulsion().get_num_engines()):
            return False
        executive["ic/h-sl-ft"], executive["ic/vc-kts"] = 1000, airspeed_kcas
        executive["gear/gear-cmd-norm"] = executive["gear/gear-pos-norm"] = 0
        for engine in range(executive.get_propulsion().get_num_engines()):
            executive[f"fcs/mixture-cmd-norm[{engine}]"] = 1
        executive.run_ic()
        executive["propulsion/set-running"] = -1
        executive.do_trim(1)
    except RuntimeError:
        return False
    return True
