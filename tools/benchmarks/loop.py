"""Short flights, a study's cases, the Gymnasium environment, one prediction and one scan."""

import tempfile
import time
from functools import partial

import numpy as np

import gcas
from benchmarks.timing import STEPS_PER_S, bare_stepping, best_s, command, processor_s
from gcas.core.geometry import local_scales
from gcas.scenario.terrain import TerrainSettings
from gcas.system.prediction.catalogue import make_predictor
from gcas.world.terrain import open_terrain
from measured import write_measured

SEED, FLIGHTS, CASES = 15000, 30, 80


def short_flight(source, seed, height):
    """A minute in wind and turbulence, from a random place, by a pilot who holds the path whatever is ahead."""
    rng = np.random.default_rng(seed)
    terrain = {"source": str(source), "beyond_edge": "mirror"}
    latitude_deg, longitude_deg = open_terrain(TerrainSettings(**terrain)).interior_point(*rng.uniform(size=2))
    start = {"latitude_deg": latitude_deg, "longitude_deg": longitude_deg, "heading_deg": rng.uniform(0, 360)}
    return {
        "duration_s": 60,
        "seed": seed,
        "terrain": terrain,
        "start": start | height | {"airspeed_kcas": rng.uniform(350, 500)},
        "wind": {"turbulence": ("light", "moderate")[seed % 2], "speed_kt": 20, "from_deg": rng.uniform(0, 360)},
    }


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


def flights_row(label, source, height):
    """Each flight is timed once, set-up included, beside its own minute of bare stepping."""
    bare, ratios, flyups = bare_stepping(60 * STEPS_PER_S), [], 0
    for seed in range(SEED, SEED + FLIGHTS + 1):
        table, began_s = short_flight(source, seed, height), time.process_time()
        flyups += len(gcas.simulate(table).summary["flyups"]) * (seed > SEED)
        ratios.append((time.process_time() - began_s) / processor_s(bare))
    return [
        f"{FLIGHTS} flights of 60 s {label}, with {flyups} fly-ups: median",
        f"{np.median(ratios[1:]):.2f} × bare stepping",
    ]


def study_rows(source):
    def cost_s(runs, predictors):
        keys = {
            "runs": runs,
            "seed": SEED,
            "predictors": predictors,
            "terrain.source": str(source),
            "reaction_time": True,
        }
        with tempfile.TemporaryDirectory() as folder:
            return processor_s(lambda: gcas.run_study(gcas.load_study("standard_encounters", keys), folder, workers=0))

    three = ["c-cla", "kinematic", "cla"]
    cost_s(2, three)
    step_s = min(processor_s(bare_stepping(7200)) for _ in range(3)) / 7200
    one_s, three_s = cost_s(CASES, three[:1]), cost_s(CASES, three)
    return [
        [
            f"A standard encounter in a study of {CASES}, with reaction time",
            f"{one_s / CASES / step_s:,.0f} bare steps",
        ],
        ["The same study with three predictors", f"{three_s / one_s:.2f} × one predictor"],
    ]


def gymnasium_row(source):
    import gymnasium

    table = short_flight(source, SEED, {"altitude_agl_ft": 800})
    environment = gymnasium.make("gcas.gym:GCAS-v0", scenario=table)
    action, spent_s = np.array([0.05, 0.0, 0.5], np.float32), np.zeros(2)
    for _ in range(10):
        environment.reset(seed=SEED)
        simulation = gcas.Simulation(environment.unwrapped.simulation.scenario)
        while not simulation.finished:
            spent_s += processor_s(partial(environment.step, action)), processor_s(partial(simulation.step, action))
    return ["A step of the Gymnasium environment", f"{spent_s[0] / spent_s[1]:.2f} × `Simulation.step`"]


def part_rows(source):
    keys = {"gcas.skip_when_high": False, "pilot": [{"fly": "follow_terrain"}]}
    simulation = gcas.Simulation(gcas.load_scenario(short_flight(source, SEED, {"altitude_agl_ft": 800}), keys))
    situations = []

    class Recorder:
        def assess(self, situation, ground):
            situations.append(situation)
            return gcas.Verdict(fire=False, warning=False)

    gcas.simulate(simulation.scenario, trigger=Recorder())
    for name in ("kinematic", "c-cla"):
        predict = make_predictor(name, "f16", simulation.profile).predict
        bare_s, cost_s = best_s(bare_stepping(len(situations)), lambda predict=predict: list(map(predict, situations)))
        yield [f"One prediction by `{name}`", f"{cost_s / bare_s:.1f} bare steps"]
    corridors, scanner = (
        [cycle.verdict.corridor for cycle in simulation.run().cycles[:-1:10]],
        simulation.system.scanner,
    )
    pairs = [(scanner.patch_at(corridor.latitude_deg, corridor.longitude_deg), corridor) for corridor in corridors]
    numpy_s, numba_s = best_s(
        lambda: [numpy_scan(*pair) for pair in pairs], lambda: list(map(scanner.scan, corridors * 20)), rounds=2
    )
    yield ["One scan of a corridor", f"{numpy_s / numba_s * 20:.0f} × as fast as sampling it with NumPy"]


def closed_loop(scratch, source="sierra"):
    run_s = min(command("run", "loop", "--out", scratch) for _ in range(3)).time_s
    step_s = min(processor_s(bare_stepping(7200)) for _ in range(3)) / 7200
    rows = [
        flights_row("that start 800 ft over mountains", source, {"altitude_agl_ft": 800}),
        flights_row("from 20,000 ft", source, {"altitude_msl_ft": 20000}),
        *study_rows(source),
        gymnasium_row(source),
        *part_rows(source),
        ["A warm `gcas run loop`, with its report", f"{run_s:.1f} s"],
    ]
    method = (
        "Processor time through the Python API, with set-up included. A bare step is one 120 Hz step of JSBSim's stock "
        f"F-16, timed in the same run, where it took {step_s * 1e6:.1f} µs."
    )
    write_measured("speed", method, [["Work", "Cost"], *rows])
