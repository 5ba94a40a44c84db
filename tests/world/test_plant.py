import math
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gcas
from gcas.core.geometry import axes_of, roll_error_rad
from gcas.core.profile import bundled_aircraft, load_profile
from gcas.core.state import Wind
from gcas.world import airframe
from gcas.world.airframe import load_airframe
from gcas.world.plant import Plant
from gcas.world.trim import Entry, start_flight


@settings(max_examples=25)
@given(
    st.floats(200, 750),
    st.sampled_from([-90.0, 90.0]) | st.floats(-90, 90),
    st.sampled_from([90.0, 180.0]) | st.floats(-180, 180),
    st.floats(-70, 70),
)
def test_a_flight_starts_trimmed_in_any_attitude_and_wind(f16, airspeed_kcas, path_deg, bank_deg, latitude_deg):
    entry = Entry(
        latitude_deg, 10.0, 2000.0, airspeed_kcas, 2.0, math.radians(path_deg), math.radians(bank_deg), 10000.0
    )
    plant = Plant(f16)
    state = start_flight(plant, f16, entry, Wind(15.0, -10.0))
    _, path, lift, wing = axes_of(state)
    assert state[:3] == pytest.approx((latitude_deg, 10, 2000), abs=1e-3)
    assert state.latitude_deg == pytest.approx(latitude_deg, abs=1e-6)
    assert state.airspeed_kcas == pytest.approx(airspeed_kcas, abs=1)
    assert plant.jsbsim["inertia/weight-lbs"] * 0.45359237 == pytest.approx(10000)
    assert -path[2] == pytest.approx(math.sin(entry.flight_path_rad), abs=1e-3)
    assert state.load_factor_g == pytest.approx(math.cos(entry.flight_path_rad), abs=0.15)
    assert abs(path_deg) > 85 or abs(roll_error_rad(lift, wing, entry.bank_rad)) < 0.01


def test_omitting_the_idle_parts_of_the_model_changes_nothing(f16, recover):
    whole = recover(f16.model_copy(update={"omit": ()}), 300, -40, 150)
    assert np.array_equal(recover(f16, 300, -40, 150), whole)


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs /proc to list open sockets")
@pytest.mark.parametrize("model", ["737", "c172x"])
def test_no_model_opens_a_socket_or_writes_a_file(f16, model, tmp_path, monkeypatch):
    def sockets():
        return {str(link.readlink()) for link in Path("/proc/self/fd").iterdir() if link.is_socket()}

    monkeypatch.chdir(tmp_path)
    before = sockets()
    airframe = load_airframe(f16.model_copy(update={"jsbsim_model": model, "omit": (), "corrections": ()}))
    airframe["ic/h-sl-ft"], airframe["ic/vc-kts"] = 5000, 120
    airframe.run_ic()
    airframe.run()
    assert sockets() == before
    assert not os.listdir(tmp_path)  # noqa: PTH208
    assert not airframe.get_output_filename(0)


def test_land_below_sea_level_is_flown_over(over_flat):
    summary = gcas.simulate(over_flat(terrain__elevation_m=-392, start__altitude_agl_m=200, duration_s=5)).summary
    assert summary["min_clearance_m"] == pytest.approx(200, abs=2)


@pytest.mark.parametrize("aircraft", bundled_aircraft())
def test_factoring_the_aerodynamics_changes_nothing(aircraft, recover, monkeypatch):
    profile = load_profile(aircraft)
    assert "factored-axis" in load_airframe(profile).query_property_catalog("aero/")
    factored = recover(profile, profile.gains.reference_kcas, -20, 70)
    monkeypatch.setattr(airframe, "factor_axes", lambda model, every_file: None)
    # Another list of omissions, so that the factored copy is not taken from the cache.
    stock = recover(profile.model_copy(update={"omit": ("nothing",)}), profile.gains.reference_kcas, -20, 70)
    for name in ("altitude_msl_m", "load_factor_g", "bank_rad"):
        assert factored[name] == pytest.approx(stock[name], abs=1e-6)
