"""Proposing a profile for a JSBSim model."""

import math
from pathlib import Path
from typing import Any

from gcas.core.atmosphere import air_at, true_airspeed_mps
from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.settings import parse_table
from gcas.learning.airframes.fidelity import TRUE_BRANCH_M, branch_error_m, lowest_step_rate_hz
from gcas.learning.airframes.inner_loop import tune_inner_loop
from gcas.learning.airframes.performance import TEST_ALTITUDE_M, Performance, measure_performance
from gcas.world.plant import Plant

_HEAVY_KG, _SLOW_KCAS, _TRANSPORT_KCAS = 25000.0, 250.0, 340.0
_AEROBATIC_G = 6.0
# Only to load the model and trim it, before anything is known.
_UNMEASURED = Performance(stall_alpha_deg=25, stall_kcas=80, lift_slope_per_rad=3, top_kcas=400, climb_deg=10)


def propose_profile(model: str, max_load_factor_g: float | None = None) -> tuple[Profile, Performance]:
    """A model does not say how strong it is, so its limits come from its class: transport, light or fast jet."""
    if max_load_factor_g is not None and not 2 <= max_load_factor_g <= 15:
        raise InputError(f"--max-g must be from 2 to 15, not {max_load_factor_g:g}.")
    model = model_named(model)
    bare = _profile(model, _UNMEASURED, (1, 1, 1), _AEROBATIC_G)
    plant = Plant(bare)
    lightest_kg, heaviest_kg = plant.mass_range_kg
    lightest_kg += (heaviest_kg - lightest_kg) / 10
    masses_kg = lightest_kg, min(max(plant.loaded_mass_kg, lightest_kg), heaviest_kg), heaviest_kg
    performance = measure_performance(plant, bare, masses_kg[1])
    heavy = masses_kg[1] > _HEAVY_KG
    by_class_g = 2.5 if heavy else 3.8 if performance.top_kcas < _SLOW_KCAS else 7.0
    usable = performance._replace(top_kcas=min(performance.top_kcas, _TRANSPORT_KCAS if heavy else math.inf))
    profile = _profile(model, usable, masses_kg, max_load_factor_g or by_class_g)
    profile = tune_inner_loop(plant, profile)
    profile = profile.model_copy(update={"step_rate_hz": lowest_step_rate_hz(profile)})
    return profile.model_copy(update={"branches_truly": branch_error_m(profile) <= TRUE_BRANCH_M}), performance


def model_named(written: str) -> str:
    """A name as it was written, or the absolute path of a main file."""
    path = Path(written).resolve()
    if path.is_dir() and (path / f"{path.name}.xml").is_file():
        return str(path / f"{path.name}.xml")
    return str(path) if path.suffix.lower() == ".xml" else written


def _profile(model: str, measured: Performance, masses_kg: tuple[float, float, float], most_g: float) -> Profile:
    stall_kcas, top_kcas, aerobatic = measured.stall_kcas, measured.top_kcas, most_g >= _AEROBATIC_G
    fast_kcas = min(0.88 * top_kcas, 520)
    slow_kcas = min(max(1.5 * stall_kcas, 0.58 * fast_kcas), 0.9 * fast_kcas)
    reference_kcas = round((slow_kcas + fast_kcas) / 2)
    # An aircraft in an upset goes far faster than it can in level flight.
    fastest_kcas = min(round((1.25 if aerobatic else 1.5) * top_kcas), 800)
    mach = true_airspeed_mps(fastest_kcas, 2 * TEST_ALTITUDE_M, 0.0) / air_at(2 * TEST_ALTITUDE_M, 0.0)[1]
    # Overshoot and a gust must both fit between the recovery and the limits.
    recovery_g = round(min(1 + 0.55 * (most_g - 1), 5.0), 1)
    climb_deg = round(min(max(measured.climb_deg + 5, 12), 30))
    bank_deg = round(min(math.degrees(math.acos(1.1 / recovery_g)), 72 if aerobatic else 55))
    table: dict[str, Any] = {
        "title": Path(model).stem,
        "jsbsim_model": model,
        "release_margin_m": round(fast_kcas / (10 if aerobatic else 2), -1),
        "limits": {
            "min_airspeed_kcas": round(1.1 * stall_kcas),
            "max_airspeed_kcas": fastest_kcas,
            "usual_airspeeds_kcas": (round(slow_kcas), round(fast_kcas)),
            "max_mach": round(mach, 2),
            "max_altitude_msl_m": 5000 if top_kcas < _SLOW_KCAS else 12000,
            "min_load_factor_g": -2 if aerobatic else -0.5,
            "max_load_factor_g": most_g,
            "max_alpha_deg": round(min(0.7 * measured.stall_alpha_deg, 22), 1),
            "stall_alpha_deg": measured.stall_alpha_deg,
            "min_mass_kg": math.ceil(masses_kg[0]),
            "usual_mass_kg": min(math.ceil(masses_kg[1]), math.ceil(masses_kg[2])),
            "max_mass_kg": math.ceil(masses_kg[2]),
            "aerobatic": aerobatic,
        },
        "gains": {
            "reference_kcas": reference_kcas,
            "g_per_stick": 5,
            "g_per_stick_exponent": 2,
            "g_per_alpha_rad": round(measured.lift_slope_per_rad * (reference_kcas / stall_kcas) ** 2, 1),
            "pitch_bandwidth_per_s": 1,
            "pitch_lead_s": 0.2,
            "max_push_stick": 1,
            "roll_stick_per_rad": 1,
            "roll_lead_s": 0.2,
        },
        "recovery": {
            "load_factor_g": recovery_g,
            "look_ahead_s": 15 if aerobatic else 30,
            "pull_from_bank_deg": 100 if aerobatic else 80,
            "path_gain_per_s": 0.7 if aerobatic else 0.4,
            "corner_kcas": round(1.35 * stall_kcas * math.sqrt(recovery_g)),
            "min_climb_kcas": round(1.35 * stall_kcas),
            "escapes": {
                "ahead": {"bank_deg": 0, "climb_deg": climb_deg},
                "climbing_left": {"bank_deg": -30, "climb_deg": climb_deg},
                "climbing_right": {"bank_deg": 30, "climb_deg": climb_deg},
                "left": {"bank_deg": -bank_deg, "climb_deg": 3},
                "right": {"bank_deg": bank_deg, "climb_deg": 3},
            },
        },
    }
    return parse_table(Profile, table, f"The profile proposed for '{model}'")
