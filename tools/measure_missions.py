"""How near the ground each mission's pilot flies with the system off."""

import argparse

import numpy as np

import gcas
from gcas.core.profile import load_profile
from gcas.core.state import CYCLES_PER_S, cycle_at
from gcas.simulation.unprotected import carried_on_cycles
from gcas.studies.cases import arms_of, draw_case, scenario_of
from gcas.studies.missions import MISSIONS
from measured import write_measured

METHOD = (
    "Each mission is flown over the Sierra with the system off, for as long as it could be judged. Half of the flights "
    "are those of the study `missions`, and half those of `real_world`. Heights are in metres above the ground."
)


def heights_m(name, kind, flights, seed):
    """The least and the median clearance of each flight."""
    study = gcas.load_study(name, {"encounters": kind, "gcas.enabled": False, "seed": seed})
    (arm,) = arms_of(study)
    for number in range(flights):
        scenario = scenario_of(study, draw_case(study, number), arm)
        longest_s = scenario.duration_s + carried_on_cycles(load_profile(scenario.aircraft.model)) / CYCLES_PER_S
        result = gcas.simulate(scenario.model_copy(update={"duration_s": longest_s}))
        yield (
            result.summary["min_clearance_m"],
            np.median(result.columns["clearance_m"][: cycle_at(scenario.duration_s)]),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flights", type=int, default=150, help="Of each mission in each study.")
    flights = parser.parse_args().flights
    rows = [["Mission", "Nuisance clearance", "Flights within it", "Lowest point: least / median", "Median height"]]
    for kind, mission in MISSIONS.items():
        studies = (("missions", 7001), ("real_world", 7002))
        least_m, median_m = np.array([one for name, seed in studies for one in heights_m(name, kind, flights, seed)]).T
        within = f"{(least_m <= mission.nuisance_clearance_m).sum()} of {len(least_m)}"
        lowest = f"{least_m.min():.0f} / {np.median(least_m):.0f}"
        usual = "" if mission.is_pass else f"{np.median(median_m):.0f}"
        rows.append([f"`{kind}`", f"{mission.nuisance_clearance_m:g}", within, lowest, usual])
    write_measured("mission-pilots", METHOD, rows)
