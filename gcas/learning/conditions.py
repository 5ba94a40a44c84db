"""The air, the day and the mismatch in which a training flight is flown."""

import math
from typing import Any

import numpy as np

from gcas.core.profile import Profile
from gcas.core.units import MPS_PER_KT
from gcas.scenario.terrain import TerrainSettings
from gcas.world.terrain import open_terrain

AIRS = {
    "calm": 0.44, "light turbulence": 0.13, "moderate turbulence": 0.13, "severe turbulence": 0.06, "wind noise": 0.08,
    "gusts": 0.06, "slope wind": 0.10,
}  # fmt: skip
"""Each kind of air, and its share of the flights."""
MISMATCH = {
    "lift_scale": (0.95, 1.05),
    "drag_scale": (1.0, 1.3),
    "thrust_scale": (0.85, 1.05),
    "mass_scale": (0.95, 1.05),
    "control_delay_s": (0.0, 0.06),
}
TEMPERATURE_OFFSETS_C = (-20.0, 30.0)
_MISMATCHED_SHARE = 0.55
_GUST_SHARE_OF_SPEED, _NOISE_SHARE_OF_SPEED = 0.07, 0.05
_LATITUDES_DEG, _LOWEST_GROUND_M, _HIGHEST_GROUND_M, _GROUND_STEP_M = (-45.5, 45.5), -500, 9000, 500
_HILLS = {"source": "sierra", "beyond_edge": "mirror"}

Tables = dict[str, Any]


def draw_conditions(
    profile: Profile, rng: np.random.Generator, altitude_m: float, height_m: float
) -> tuple[int, Tables, Tables]:
    """The kind of air; a scenario's tables for it all; and a place to start at about that altitude and height."""
    air = int(rng.choice(len(AIRS), p=list(AIRS.values())))
    kind, mismatched = list(AIRS)[air], rng.random() < _MISMATCHED_SHARE
    tables: Tables = {
        "wind": _draw_wind(kind, rng, MPS_PER_KT * sum(profile.limits.usual_airspeeds_kcas) / 2),
        "atmosphere": {"temperature_offset_c": rng.uniform(*TEMPERATURE_OFFSETS_C) * mismatched},
        "mismatch": {key: rng.uniform(*span) for key, span in MISMATCH.items() if mismatched},
    }
    if kind == "slope wind":
        hills = open_terrain(TerrainSettings.model_validate(_HILLS))
        latitude_deg, longitude_deg = hills.interior_point(*rng.uniform(size=2))
        ground_m, tables["terrain"] = hills.height_m(latitude_deg, longitude_deg) or 0.0, _HILLS
    else:
        # Few enough levels that each is opened once.
        ground_m = min(
            max(_GROUND_STEP_M * round((altitude_m - height_m) / _GROUND_STEP_M), _LOWEST_GROUND_M), _HIGHEST_GROUND_M
        )
        ground_m = min(ground_m, _GROUND_STEP_M * ((profile.limits.max_altitude_msl_m - 1) // _GROUND_STEP_M))
        latitude_deg, longitude_deg = float(rng.choice(_LATITUDES_DEG)), 0.5
        tables["terrain"] = {"source": "flat", "elevation_m": ground_m}
    altitude_m = min(ground_m + height_m, profile.limits.max_altitude_msl_m)
    return air, tables, {"latitude_deg": latitude_deg, "longitude_deg": longitude_deg, "altitude_msl_m": altitude_m}


def _draw_wind(kind: str, rng: np.random.Generator, speed_mps: float) -> Tables:
    """Gusts and noise are sized to the aircraft, since nobody flies a light one in what would only shake a fighter."""
    wind: Tables = {"from_deg": rng.uniform(0, 360), "speed_mps": rng.uniform(0, 30) * (rng.random() < 0.8)}
    if kind.endswith("turbulence"):
        return wind | {"turbulence": kind.split()[0]}
    if kind == "gusts":
        peak_mps = min(_GUST_SHARE_OF_SPEED * speed_mps, 15)
        timing = {"start_s": rng.uniform(0, 2), "duration_s": rng.uniform(3, 12), "from_deg": rng.uniform(0, 360)}
        return wind | {
            "gusts": [timing | {"speed_mps": rng.uniform(0, peak_mps), "down_mps": peak_mps * rng.uniform(-1, 1)}]
        }
    if kind == "wind noise":
        sigma_mps = rng.uniform(0, min(_NOISE_SHARE_OF_SPEED * speed_mps, 10))
        noise = {"noise_sigma_mps": sigma_mps, "noise_correlation_s": math.exp(rng.uniform(-0.7, 2.3))}
        return wind | noise | {"turbulence": str(rng.choice(["none", "none", "light"]))}
    if kind == "slope wind":
        fastest_mps, turbulence = min(0.2 * speed_mps, 22), str(rng.choice(["none", "light", "moderate"]))
        return wind | {"speed_mps": rng.uniform(0, fastest_mps), "follows_terrain": True, "turbulence": turbulence}
    return wind
