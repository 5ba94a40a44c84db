"""Measure what longer steps and branching cost the bundled aircraft, and write docs/measured/step-rates.md."""

from gcas.core.profile import bundled_aircraft, load_profile
from gcas.learning.airframes.fidelity import STEP_RATES_HZ, branch_error_m, step_errors
from measured import write_measured

FLIGHTS, SEED = 30, 4100


def main():
    rows = [
        [
            "Aircraft",
            "Steps at, Hz",
            *(f"{rate_hz} Hz: median / worst, m" for rate_hz in STEP_RATES_HZ),
            "Branch: worst, m",
        ]
    ]
    for name in bundled_aircraft():
        profile = load_profile(name)
        errors = [f"{error.median_m:.1f} / {error.worst_m:.1f}" for _, error in step_errors(profile, FLIGHTS, SEED)]
        rows.append([f"`{name}`", profile.step_rate_hz, *errors, f"{branch_error_m(profile, FLIGHTS, SEED):.1f}"])
    write_measured(
        "step-rates",
        f"How far the lowest point of a recovery lies from that of one flown at 480 Hz, over {FLIGHTS} dives and "
        "banks at any allowed speed and mass. The last column is the furthest that a branch, taken during a fly-up in "
        f"moderate turbulence, strays from its parent in 10 s, over {FLIGHTS} flights.",
        rows,
    )


if __name__ == "__main__":
    main()
