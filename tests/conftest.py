import math

import pytest
from hypothesis import settings

import gcas
from gcas.core.profile import load_profile
from gcas.core.state import Wind, states_of
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.coupling.law import StandardRecovery
from gcas.tracks import clean_track, read_track
from gcas.world.plant import Plant
from gcas.world.trim import Entry, start_flight

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def f16():
    return load_profile("f16")


@pytest.fixture(scope="session")
def cleaned():
    return lambda frame: clean_track(read_track(frame))


@pytest.fixture
def over_flat():
    """A scenario over level ground. Keywords are dotted keys, with __ for the dot."""

    def build(**keys):
        table = {
            "duration_s": 20,
            "terrain": {"source": "flat"},
            "start": {"latitude_deg": 37, "longitude_deg": -119, "altitude_agl_m": 3000, "airspeed_kcas": 450},
        }
        return gcas.load_scenario(table, {key.replace("__", "."): value for key, value in keys.items()})

    return build


@pytest.fixture
def recover():
    """The states, at 30 Hz, of a recovery from a trimmed start at 3,000 m."""

    def fly(profile, airspeed_kcas, path_deg, bank_deg, duration_s=6):
        plant = Plant(profile)
        angles = 1.0, math.radians(path_deg), math.radians(bank_deg)
        entry = Entry(37.0, -119.0, 3000.0, float(airspeed_kcas), *angles, profile.limits.usual_mass_kg)
        states, law = [start_flight(plant, profile, entry, Wind())], StandardRecovery(profile)
        autopilot = Autopilot(profile, law, law.ways_out(states[0])[0])
        for _ in range(30 * duration_s):
            plant.pace_for(states[-1].airspeed_kcas)
            plant.fly(autopilot.fly(plant.now), Wind())
            states.append(plant.state())
        return states_of(*states)

    return fly
