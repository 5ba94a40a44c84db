"""Propose a profile for every powered aeroplane that JSBSim ships, and write docs/measured/aircraft.md."""

import re
import sys

from gcas.core.errors import InputError
from gcas.core.profile import bundled_aircraft
from gcas.learning.airframes.checking import ease_recovery
from gcas.learning.airframes.proposal import propose_profile
from gcas.world.model_files import main_file, read_model
from measured import write_measured
from plain_jsbsim import AIRSPEEDS_KCAS, STOCK, trimmed_airspeeds_kcas

NOT_AEROPLANES = {
    "F450",
    "J246",
    "Pterosaur",
    "Submarine_Scout",
    "ZLT-NT",
    "ah1s",
    "paraglider",
    "pogo-jsbsim",
    "blank",
}
RECOVERIES = 10


def powered_aeroplanes():
    names = sorted((path.name for path in STOCK.iterdir() if path.is_dir()), key=str.lower)
    return [
        name
        for name in names
        if name not in NOT_AEROPLANES and name.lower() not in bundled_aircraft() and _has_engine(name)
    ]


def _has_engine(name):
    return read_model(main_file(name), ())[0].find(".//engine") is not None


def profiled(name):
    profile, measured = propose_profile(name)
    profile, trials = ease_recovery(profile, RECOVERIES)
    faults = [
        f"{getattr(trials, fault)} {fault.replace('_', ' ')}" for fault in trials._fields[3:] if getattr(trials, fault)
    ]
    return [
        f"`{name}`",
        f"{measured.stall_kcas:.0f} to {measured.top_kcas:.0f}",
        f"{profile.recovery.load_factor_g:.1f} / {profile.full_load_factor_g:.1f}",
        profile.step_rate_hz,
        "yes" if profile.branches_truly else "no",
        ", ".join(faults) or "none",
    ]


def refused(name, error):
    reason = re.search(r"(?:': |says: )(.*?)(?:\. It needs|$)", str(error))
    trims = ", ".join(map(str, trimmed_airspeeds_kcas(name)))
    stage = "will not trim" if "will not trim" in str(error) else "will not load"
    return [f"`{name}`", stage, reason[1] if reason else "", f"at {trims} KCAS" if trims else "no"]


def main():
    profiles = [
        ["Model", "Stall to top speed, KCAS", "Usual / full pull, g", "Step rate, Hz", "Branches truly", "Faults"]
    ]
    refusals = [["Refused model", "Why", "JSBSim's reason", "JSBSim alone trims it"]]
    for name in powered_aeroplanes():
        try:
            profiles.append(row := profiled(name))
        except InputError as error:
            refusals.append(row := refused(name, error))
        print(*row, file=sys.stderr)
    write_measured(
        "aircraft",
        "Every powered aeroplane that JSBSim ships, but for the five that are bundled, was profiled as by "
        f"`gcas aircraft`, with {RECOVERIES} recoveries in place of 200 and no training. JSBSim's own trim was tried "
        f"on each refused model at {', '.join(map(str, AIRSPEEDS_KCAS))} KCAS.",
        profiles,
        refusals,
    )


if __name__ == "__main__":
    main()
