"""Time the closed loop, one prediction and one scan, as ratios to baselines timed in the same run.

python tools/benchmark.py
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jsbsim
import numpy as np

import gcas
from gcas.flight.geometry import local_scales
from gcas.predictors import BUILT_IN, make_predictor
from gcas.scanning import Scanner

ROUNDS = 5
STEPS_PER_S = 120
START = {"latitude_deg": 37.41, "longitude_deg": -119.36, "airspeed_kcas": 450, "heading_deg": 55}


def best_s(*works):
    """The least processor time of each, taking turns so that a busy moment spoils them alike."""
    times_s = np.empty((ROUNDS + 1, len(works)))
    for row in times_s:
        for column, work in enumerate(works):
            began_s = time.process_time()
            work()
            row[column] = time.process_time() - began_s
    return times_s[1:].min(axis=0)


def bare_stepping(steps):
    jsbsim.set_logger(jsbsim.FGLogger())
    stock = jsbsim.FGFDMExec(None)
    stock.load_model("f16")
    for name, value in {
        "ic/h-sl-ft": 10000,
        "ic/vc-kts": 450,
        "gear/gear-cmd-norm": 0,
        "gear/gear-pos-norm": 0,
    }.items():
        stock[name] = value
    stock.run_ic()
    stock["propulsion/set-running"], stock["propulsion/fuel_freeze"] = -1, 1
    stock.do_trim(1)
    run = stock.run

    def step():
        for _ in range(steps):
            run()

    return step


def scenario(predictor, near, duration_s=60):
    """Near terrain it flies level, 100 m or so over the ridges, unless it is to follow the ground."""
    pilot = {"fly": "follow_terrain", "height_ft": 400} if near == "following" else {"fly": "hold"}
    height = {True: {"altitude_msl_m": 2250}, False: {"altitude_agl_ft": 20000}, "following": {"altitude_agl_ft": 800}}
    return gcas.load_scenario(
        {
            "duration_s": duration_s,
            "terrain": {"source": "sierra", "beyond_edge": "mirror"},
            "start": START | height[near],
            "pilot": [pilot],
            "wind": {"turbulence": "light", "speed_kt": 20},
            "gcas": {"predictor": predictor},
        }
    )


def numpy_scan(patch, corridor, spacing_m=7.5):
    """The same corridor in array operations: the bilinear surface sampled every quarter of a post."""
    per_m = np.diag(local_scales(corridor.latitude_deg, corridor.points_m[0, 2])[:2])
    least_m = np.inf
    for ends in zip(corridor.points_m, corridor.points_m[1:], strict=False):
        high, low = sorted(ends, key=lambda point: -point[2])
        length_m, half_m = np.hypot(*(low - high)[:2]), max(high[3], low[3])
        along = (low - high)[:2] / length_m
        forward_m = np.linspace(-half_m, length_m + half_m, int((length_m + 2 * half_m) / spacing_m) + 2)[:, None]
        sideways_m = np.linspace(-half_m, half_m, int(2 * half_m / spacing_m) + 2)
        offsets = (high[:2] + forward_m[..., None] * along + sideways_m[:, None] * (-along[1], along[0])) @ per_m
        a, b = np.moveaxis(offsets + corridor[:2] - patch.to_grid[:2], -1, 0)
        column, row = np.tensordot(patch.to_grid[2:].reshape(2, 6), [a**0, a, b, a * a, a * b, b * b], 1)
        i, j, y, x = row.astype(int), column.astype(int), row % 1, column % 1
        posts = patch.heights_m
        ground_m = (1 - y) * ((1 - x) * posts[i, j] + x * posts[i, j + 1])
        ground_m += y * ((1 - x) * posts[i + 1, j] + x * posts[i + 1, j + 1])
        floor_m = high[2] + (low[2] - high[2]) * np.minimum((forward_m + half_m) / length_m, 1)
        least_m = min(least_m, (floor_m - ground_m).min())
    return least_m


def command_s(*arguments):
    began_s = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("gcas"), *arguments], check=True, capture_output=True)
    return time.perf_counter() - began_s


def loops():
    for label, flown in {
        "cla, 60 s near terrain": scenario("cla", True),
        "c-cla, 60 s near terrain": scenario("c-cla", True),
        "c-cla, 600 s near terrain": scenario("c-cla", True, 600),
        "c-cla, 60 s of terrain following": scenario("c-cla", "following"),
        "c-cla, 60 s high above it": scenario("c-cla", False),
        "kinematic, 60 s near terrain": scenario("kinematic", True),
    }.items():
        steps = int(flown.duration_s * STEPS_PER_S)
        bare_s, loop_s = best_s(bare_stepping(steps), lambda flown=flown: gcas.simulate(flown).summary)
        print(f"{label}: {loop_s / bare_s:.2f} x bare stepping ({bare_s / steps * 1e6:.1f} µs a step)")


def parts():
    situations = []

    class Recorder:
        def assess(self, situation, ground):
            situations.append(situation)
            return gcas.Verdict(fire=False, warning=False)

    flown = scenario("c-cla", "following")
    gcas.simulate(flown, trigger=Recorder())
    simulation = gcas.Simulation(flown)
    corridors = [cycle.verdict.corridor for cycle in simulation.run().cycles[:-1:10]]
    for name in [name for name in BUILT_IN if name != "oracle"]:
        predict = make_predictor(name, "f16", simulation.profile).predict
        bare_s, cost_s = best_s(bare_stepping(len(situations)), lambda predict=predict: list(map(predict, situations)))
        print(f"One prediction by {name}: {cost_s / bare_s:.1f} bare steps")

    terrain = simulation.world.terrain
    scanner = Scanner(terrain, 10000.0)
    pairs = [(terrain.patch_at(*corridor[:2], 10000.0), corridor) for corridor in corridors]
    gaps_m = [numpy_scan(patch, corridor) - scanner.scan(corridor).clearance_m for patch, corridor in pairs]
    numpy_s, numba_s = best_s(
        lambda: [numpy_scan(*pair) for pair in pairs], lambda: list(map(scanner.scan, corridors * 20))
    )
    print(
        f"One scan: {numpy_s / numba_s * 20:.0f} x faster than NumPy ({numba_s / 20 / len(pairs) * 1e6:.1f} µs), "
        f"whose samples read {min(gaps_m):.2f} to {max(gaps_m):.2f} m more clearance"
    )


def decisions():
    """A whole cycle, flying included, while all five escapes are being assessed."""
    gcas.simulate("c172p_canyon")
    simulation, times_s = gcas.Simulation("c172p_canyon"), []
    while not simulation.finished:
        began_s = time.thread_time()
        simulation.step()
        times_s.append(time.thread_time() - began_s)
    print(f"A cycle with five escapes, 99th percentile: {np.percentile(times_s, 99) * 1e3:.2f} ms")
    for name in ("loop", "oblique_loop", "steep_climbing_turn"):
        flown = gcas.load_scenario(name)
        run_s, reaction_s = best_s(
            lambda flown=flown: gcas.simulate(flown), lambda flown=flown: gcas.UnprotectedFlight(flown).latest_flyup_s
        )
        print(f"Reaction time of {name}: {reaction_s / run_s:.1f} x one run")


def commands():
    with tempfile.TemporaryDirectory() as folder:
        print(f"gcas --help: {min(command_s('--help') for _ in range(3)):.2f} s")
        run_s = min(command_s("run", "loop", "--out", folder) for _ in range(3))
    print(f"gcas run loop: {run_s:.1f} s, {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    commands()
    loops()
    parts()
    decisions()
