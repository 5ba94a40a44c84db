"""Every feature through the Python API and the command line, on a small input and on one ten times the size."""

import itertools
from functools import partial

import tomli_w

import gcas
from benchmarks.studies import PULL_OUT
from benchmarks.terrain import ZONES, dive, start_in, write_raster
from benchmarks.timing import STEPS_PER_S, bare_stepping, best_s, command, elapsed_s
from benchmarks.tracks import long_flight
from gcas.learning.airframes.adoption import adopt_aircraft
from gcas.learning.availability import can_train
from gcas.learning.training import train
from gcas.scenario.terrain import TerrainSettings
from gcas.tracks import clean_track, read_track
from gcas.tracks.forecasting.training import Effort
from gcas.world.terrain import open_terrain
from gcas.world.terrain.survey import survey

# Each feature below writes its input for a size, and returns the work in Python and the words of its command.


def _flight(folder, duration_s):
    table = {
        "duration_s": duration_s,
        "terrain": {"source": "cumberland", "beyond_edge": "mirror"},
        "start": {"latitude_deg": 36.6, "longitude_deg": -84.25, "altitude_agl_m": 900, "airspeed_kcas": 400},
        "pilot": [{"fly": "dive", "flight_path_deg": -6}],
        "wind": {"turbulence": "light"},
    }
    return _written(folder, table)


def _written(folder, table):
    (path := folder / "input.toml").write_text(tomli_w.dumps(table))
    return path


def _track(folder, rows):
    long_flight(rows).to_csv(path := folder / "track.csv", index=False)
    return path


def _raster(folder, millions):
    posts, (x, y) = round(1000 * millions**0.5), start_in(ZONES[1])
    write_raster(path := folder / "map.tif", ZONES[1], x - 15 * posts, y + 15 * posts, 30, posts, with_relief=True)
    return path


def run(folder, duration_s):
    path = _flight(folder, duration_s)
    return lambda: gcas.simulate(path).save(folder / "api"), ["run", path]


def report(folder, duration_s):
    gcas.simulate(_flight(folder, duration_s)).save(folder / "run")
    return lambda: gcas.load_recording(folder / "run").plot().savefig(folder / "plot.png"), ["report", folder / "run"]


def compare(folder, duration_s):
    path, names = _flight(folder, duration_s), ["kinematic", "c-cla", "time-to-impact"]
    return lambda: gcas.compare(path, names), ["compare", path, "--predictors", ",".join(names)]


def study(folder, runs):
    path = _written(folder, {"scenario": "oblique_loop", "runs": runs, "vary": {"wind.speed_kt": {"uniform": [0, 40]}}})
    return lambda: gcas.run_study(path, folder / "api", workers=0), ["study", path, "--workers", 1]


def rare(folder, samples):
    path = _written(folder, PULL_OUT | {"rare": {"samples": samples, "clearance_m": 45}})
    words = ["study", path, "--rare", "--workers", 1]
    return lambda: gcas.estimate_rare_failures(path, folder / "api", workers=0), words


def terrain_info(folder, millions):
    path = _raster(folder, millions)
    return lambda: survey(open_terrain(TerrainSettings(source=str(path)))), ["terrain", "info", path]


def run_over_raster(folder, millions):
    path = _written(folder, dive(_raster(folder, millions)))
    return lambda: gcas.simulate(path), ["run", path]


def forecast(folder, rows, names=("constant-turn", "imm")):
    path, words = _track(folder, rows), ["--predictors", ",".join(names), "--workers", 1]

    def work():
        gcas.forecast(clean_track(read_track(path)), 30, names, effort=Effort(workers=0))

    return work, ["forecast", path, *words]


def replay(folder, rows):
    path = _track(folder, rows)
    return lambda: gcas.replay(clean_track(read_track(path)), "flat"), ["replay", path, "--terrain", "flat"]


def training(folder, flights):
    words = ["train", "--predictors", "kinematic", "--flights", flights, "--workers", 1]
    return lambda: train("f16", ["kinematic"], folder / "api", flights=flights, workers=0), words


def aircraft(folder, flights):
    words = ["aircraft", "f15", "--flights", flights, "--workers", 1]
    return lambda: adopt_aircraft("f15", folder / "api", flights=flights, workers=0), words


FEATURES = {
    "`run`, with every output: 60 s": (run, 60),
    "`report`: 60 s": (report, 60),
    "`compare`, three triggers: 60 s": (compare, 60),
    "`study`: 20 runs": (study, 20),
    "`study --rare`: 100 samples": (rare, 100),
    "`terrain info`: 4 million posts": (terrain_info, 4),
    "`run` over 4 million posts": (run_over_raster, 4),
    "`forecast`, baselines: 3,000 rows": (forecast, 3000),
    **({"`forecast`, `c-cla`: 1,000 rows": (partial(forecast, names=("c-cla",)), 1000)} if can_train() else {}),
    "`replay`: 600 rows": (replay, 600),
    "`train`, `kinematic`: 100 flights": (training, 100),
    "`aircraft`: 100 flights": (aircraft, 100),
}


def features(scratch, only=""):
    """A Markdown table. The small input's times are in minutes of bare stepping, and the large one's are multiples."""
    (minute_s,) = best_s(bare_stepping(60 * STEPS_PER_S))
    print(f"A minute of bare stepping takes {minute_s * 1e3:.0f} ms.")
    print("| Small input | Python | Ten times | Command | Ten times | Peak MB | Ten times |")
    folders = (scratch / f"feature-{number}" for number in itertools.count())

    def prepared(feature, size):
        (folder := next(folders)).mkdir()
        work, words = feature(folder, size)
        return work, words if words[0] == "report" else [*words, "--out", folder / "command"]

    for label, (feature, size) in FEATURES.items():
        if only in label:
            prepared(feature, size)[0]()  # Imports and compiles.
            small, large = (
                (elapsed_s(work), *command(*words)) for work, words in map(prepared, (feature,) * 2, (size, 10 * size))
            )
            units = (minute_s, minute_s, 1)
            cells = [
                f"{one / unit:.3g} | {ten / one:.1f} ×" for one, ten, unit in zip(small, large, units, strict=True)
            ]
            print(f"| {label} | {' | '.join(cells)} |", flush=True)
