"""The closed loop, one prediction, one scan and one decision."""

import time

import numpy as np

import gcas
from benchmarks.timing import STEPS_PER_S, bare_stepping, best_s, command
from gcas.core.geometry import local_scales
from gcas.system.prediction.catalogue import BUILT_IN, make_predictor
from gcas.system.scanning import Scanner

START = {"latitude_deg": 37.41, "longitude_deg": -119.36, "airspeed_kcas": 450, "heading_deg": 55}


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


def loops():
    for label, flown in {
        "c-cla, 60 s near terrain": scenario("c-cla", True),
        "c-cla, 600 s near terrain": scenario("c-cla", True, 600),
        "c-cla, 60 s of terrain following": scenario("c-cla", "following"),
        "c-cla, 60 s high above it": scenario("c-cla", False),
        "cla, 60 s near terrain": scenario("cla", True),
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

    flown = gcas.load_scenario(scenario("c-cla", "following"), {"gcas.skip_when_high": False})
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


def decision_times_s(name):
    simulation, times_s = gcas.Simulation(name), []
    fly = simulation.world.advance

    def stop_the_clock_and_fly(controls):
        times_s.append(time.perf_counter() - began_s)
        fly(controls)

    simulation.world.advance = stop_the_clock_and_fly
    while not simulation.finished:
        began_s = time.perf_counter()
        simulation.step()
    return times_s


def decisions():
    """The part of each cycle that is not flying, in scenarios where all five escapes have to be assessed."""
    for name in ("c172p_canyon", "737_descent", "a4_ridge", "t38_blackout"):
        times_s = np.min([decision_times_s(name) for _ in range(3)], axis=0)
        print(f"A decision in {name}, 99th percentile: {np.percentile(times_s, 99) * 1e3:.2f} ms")
    for name in ("loop", "oblique_loop", "steep_climbing_turn"):
        flown = gcas.load_scenario(name)
        run_s, reaction_s = best_s(
            lambda flown=flown: gcas.simulate(flown), lambda flown=flown: gcas.UnprotectedFlight(flown).latest_flyup_s
        )
        print(f"Reaction time of {name}: {reaction_s / run_s:.1f} x one run")


def closed_loop(scratch):
    print(f"gcas --help: {min(command('--help') for _ in range(3)).time_s:.2f} s")
    print("gcas run loop: {:.1f} s, {:.0f} MB".format(*min(command("run", "loop", "--out", scratch) for _ in range(3))))
    loops()
    parts()
    decisions()
