"""Measure the F-16's predictors on fly-ups commanded in dives at everyday speeds, through the closed loop."""

import numpy as np

import gcas
from gcas.learning.conditions import MISMATCH, TEMPERATURE_OFFSETS_C
from measured import write_measured

FLIGHTS, SEED, PREDICTORS = 200, 17000, ("c-cla", "kinematic")


def dive(rng, mismatched):
    start = {"latitude_deg": 45, "longitude_deg": 9, "altitude_msl_m": rng.uniform(3000, 5000)}
    start |= {"airspeed_kcas": rng.uniform(300, 520), "flight_path_deg": rng.uniform(-70, -10)}
    return {
        "duration_s": 17,
        "terrain": {"source": "flat"},
        "start": start | {"bank_deg": rng.uniform(-180, 180)},
        "pilot": [{"fly": "unconscious"}],
        "atmosphere": {"temperature_offset_c": rng.uniform(*TEMPERATURE_OFFSETS_C) * mismatched},
        "mismatch": {key: rng.uniform(*span) for key, span in MISMATCH.items() if mismatched},
        "gcas": {"command_flyup_at_s": 1.5},
    }


def error_m(table, predictor):
    result = gcas.simulate(gcas.load_scenario(table, {"gcas.predictor": predictor}))
    return result.summary["flyups"][0]["predicted_lowest_msl_m"] - result.columns["altitude_msl_m"].min()


if __name__ == "__main__":
    rows = [["Aircraft", *(f"`{name}`" for name in PREDICTORS)]]
    for label, mismatched in (("As modelled", False), ("With the mismatch and days of `real_world`", True)):
        generator = np.random.default_rng([SEED, mismatched])
        tables = [dive(generator, mismatched) for _ in range(FLIGHTS)]
        errors_m = np.array([[error_m(table, name) for name in PREDICTORS] for table in tables])
        rows.append([label, *(f"{rms_m:.1f} m" for rms_m in np.sqrt(np.mean(errors_m**2, axis=0)))])
    method = (
        f"The RMS error of the predicted lowest point in {FLIGHTS} dives of the F-16 in calm air, at 10° to 70°, "
        "300 to 520 KCAS and any bank."
    )
    write_measured("dives", method, rows)
