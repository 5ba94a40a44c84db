"""Measure the figures of docs/protection.md and docs/aircraft.md.

python tools/measure_protection.py encounters --first 1400 --cases 3900 --terrain sierra cumberland other.tif
python tools/measure_protection.py terrain-following --hours 10
python tools/measure_protection.py trade-off --cases 200
python tools/measure_protection.py aircraft --aircraft c172p --cases 2000 --first 200

Rows are kept in --work, so an interrupted command resumes. Empty that folder after changing code or models.
"""

import argparse
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import gcas
from gcas.core.profile import load_profile
from gcas.core.storage import replacing
from gcas.learning.jobs import run_jobs
from gcas.learning.workshop import digest
from gcas.reporting.style import new_figure, save_figure, styled
from gcas.simulation.unprotected import NUISANCE_CLEARANCE_M
from gcas.studies.arm_names import arm_keys
from gcas.studies.cases import arms_of, draw_case, scenario_of
from gcas.studies.judging import JUDGED_AFTER_IMPACT_S, Judge
from gcas.studies.rows import fly_case, row_schema
from gcas.studies.summary import measures
from gcas.world.terrain import open_terrain

BATCH_CASES = 20
CONDITIONS = ("exact", "imperfect")
BUFFERS = {"gcas.bound_scale": [0, 0.2, 0.4, 0.7], "gcas.minimum_clearance_m": [0, 2, 4, 8]}
TRADE_OFFS = {
    "c-cla": BUFFERS,
    "kinematic": BUFFERS,
    "oracle": {key: values[::3] for key, values in BUFFERS.items()},
    "time-to-impact": {"gcas.time_to_impact_s": [3, 6, 9, 14]},
    "altitude-floor": {"gcas.floor_m": [150, 400, 1000, 2000]},
}


def hits_unprotected(study, case, longer_s=0):
    scenario = scenario_of(study, draw_case(study, case), arms_of(study)[0])
    keys = {"gcas.enabled": False, "duration_s": scenario.duration_s + longer_s}
    return gcas.simulate(gcas.load_scenario(scenario, keys)).summary["outcome"] == "impact"


def fly_batch(study, numbers, safe_only, path):
    """A nuisance is `needless` unless the flight, left alone, hits the ground soon after the time that is judged."""
    cases = [case for case in numbers if not (safe_only and hits_unprotected(study, case))]
    rows = [row for case in cases for row in fly_case(study, case).rows]
    needless = [row["nuisance"] and not hits_unprotected(study, row["case"], JUDGED_AFTER_IMPACT_S) for row in rows]
    table = pa.Table.from_pylist(rows, row_schema(study)).append_column("needless", pa.array(needless, pa.bool_()))
    with replacing(path) as scratch:
        table.to_pandas().to_parquet(scratch)


def rows_of(options, name, keys, cases, safe_only=False):
    """The rows of a range of cases of a bundled study, on each terrain with a seed of its own."""
    jobs, paths = [], []
    for index, terrain in enumerate(options.terrain):
        study = gcas.load_study(name, keys | {"seed": options.seed + index, "terrain.source": terrain})
        folder = options.work / digest(study.model_dump(mode="json"))
        for start in cases[::BATCH_CASES]:
            numbers = range(start, min(start + BATCH_CASES, cases.stop))
            paths.append((Path(terrain).stem, path := folder / f"{numbers.start}-{numbers.stop}.parquet"))
            if not path.exists():
                jobs.append(partial(fly_batch, study, numbers, safe_only, path))
    run_jobs(jobs, name, options.workers)
    return pd.concat([pd.read_parquet(path).assign(terrain=terrain) for terrain, path in paths], ignore_index=True)


def cells(rows):
    found = measures(rows).as_dict()
    shares = ["{count:,} of {of:,}".format_map(found[name]) for name in ("protection", "induced_impact", "nuisance")]
    needless = rows["needless"].sum() if "needless" in rows else ""
    times_s = rows["reaction_time_s"][rows["recoverable"]].dropna()
    return [shares[0], f"{times_s.median():.1f} / {times_s.quantile(0.95):.1f}", *shares[1:], needless]


def print_row(*texts):
    print("|", " | ".join(map(str, texts)), "|", flush=True)


def print_by_condition(rows):
    print_row("", *(f"{name}: saved | reaction time | induced | nuisance | needless" for name in CONDITIONS))
    groups = [("all", rows), *(group for key in ("terrain", "kind", "turbulence") for group in rows.groupby(key))]
    for label, group in groups:
        print_row(label, *(cell for _, arm in group.groupby("arm") for cell in cells(arm)))
    margins_m = rows["bound_margin_m"][rows["arm"] == 0].dropna()
    print(f"With exact sensors the vertical bound failed at {(margins_m < 0).sum()} of {len(margins_m):,} fly-ups.")
    print_failures(rows)


def print_failures(rows):
    failed = rows[
        (rows["recoverable"] & ~rows["saved"]) | rows["induced_impact"] | rows["stalled"] | rows["overstressed"]
    ]
    shown = "terrain case arm kind turbulence outcome end_s unprotected_end_s first_flyup_s latest_flyup_s flyups"
    print(failed[[*shown.split(), "induced_impact", "stalled", "overstressed"]].to_string() if len(failed) else "")


def encounters(options):
    """The first cases are all flown. Of the rest only the safe flights are, since few cases are safe."""
    fly = partial(rows_of, options, "imperfect_encounters", {"predictors": [options.predictor]})
    parts = [fly(range(options.first))]
    if options.cases > options.first:
        parts.append(fly(range(options.first, options.cases), safe_only=True))
    print_by_condition(rows := pd.concat(parts, ignore_index=True))
    return rows


def follow_terrain(terrain, seed, swept):
    rng = np.random.default_rng(seed)
    table = {"terrain": {"source": terrain, "beyond_edge": "mirror"}}
    ground = open_terrain(gcas.load_scenario("terrain_following", table).terrain)
    start, *route = (
        dict(zip(("latitude_deg", "longitude_deg"), ground.interior_point(*shares), strict=True))
        for shares in rng.uniform(size=(25, 2))
    )
    air = {"speed_kt": rng.uniform(0, 40), "from_deg": rng.uniform(0, 360)}
    air["turbulence"] = ("none", "light", "moderate")[seed % 3]
    keys = {"start": start | {"altitude_agl_ft": 2500, "airspeed_kcas": 450}, "pilot.0.waypoints": route, "wind": air}
    result = gcas.simulate(gcas.load_scenario("terrain_following", table | keys | swept | {"seed": seed}))
    flight, nuisances = result.columns, 0
    if result.flyups:
        unprotected = gcas.simulate(gcas.load_scenario(result.scenario, {"gcas.enabled": False})).summary
        nuisances = len(result.flyups) * (unprotected["min_clearance_m"] >= NUISANCE_CLEARANCE_M)
    return {
        "terrain": Path(terrain).stem,
        "turbulence": air["turbulence"],
        "hours": result.summary["end_s"] / 3600,
        "flyups": len(result.flyups),
        "nuisances": nuisances,
        "median_m": np.median(flight["clearance_m"]),
        "least_m": result.summary["min_clearance_m"],
        "kcas": np.median(flight["airspeed_kcas"]),
    }


def terrain_following(options):
    """Ten minutes a flight, each on a random route."""
    flights = range(round(options.hours * 6))
    for label, arm in zip(CONDITIONS, arms_of(gcas.load_study("imperfect_encounters")), strict=True):
        terrains = [options.terrain[flight // 3 % len(options.terrain)] for flight in flights]
        jobs = [partial(follow_terrain, terrains[flight], options.seed + flight, arm.swept) for flight in flights]
        rows = pd.DataFrame(run_jobs(jobs, label, options.workers))
        totals = {
            "hours": "sum",
            "flyups": "sum",
            "nuisances": "sum",
            "median_m": "median",
            "least_m": "min",
            "kcas": "median",
        }
        print(label, *(rows.groupby(key).agg(totals).round(1) for key in ("terrain", "turbulence")), sep="\n")
    return rows


def fly_trade_offs(study, case):
    """One recoverable encounter with every trigger at every buffer."""
    scenario, judge, rows = gcas.case_scenarios(study, case)[0][1], Judge(reaction_time=True), []
    for name, sweeps in TRADE_OFFS.items() if judge.unprotected(scenario).recoverable else ():
        for values in zip(*sweeps.values(), strict=True):
            flown = gcas.load_scenario(scenario, arm_keys(name) | dict(zip(sweeps, values, strict=True)))
            rows.append({"name": name, "setting": values[0]} | judge.findings(flown, judge.fly(flown)))
    return rows


def trade_off(options):
    study = gcas.load_study("standard_encounters", {"seed": options.seed, "terrain.source": options.terrain[0]})
    jobs = [partial(fly_trade_offs, study, case) for case in range(options.cases)]
    rows, curves = pd.DataFrame(chain(*run_jobs(jobs, "trade-off", options.workers))), {}
    for (name, setting), arm in rows.groupby(["name", "setting"], sort=False):
        curves.setdefault(name, []).append((arm["reaction_time_s"].quantile(0.95), 100 * arm["saved"].mean()))
        print_row(name, setting, *cells(arm)[:2], f"bound failed {(arm['bound_margin_m'] < 0).sum()}")
    save_figure(trade_off_figure(curves), Path("docs/images/protection.png"), dpi=90)
    return rows


@styled
def trade_off_figure(curves):
    figure = new_figure(8, 4.4)
    axes = figure.subplots()
    for (name, points), marker in zip(curves.items(), "os^Dv", strict=True):
        axes.plot(*np.transpose(points), marker=marker, markerfacecolor="none", markersize=8, label=name)
    axes.set_xscale("log")
    axes.set_xticks(ticks := [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50], labels=map(str, ticks))
    axes.set(
        xlabel="Available reaction time, 95th percentile (s): lower is later", ylabel="Recoverable encounters saved (%)"
    )
    axes.set_title("Protection against reaction time, as each trigger's buffer grows")
    axes.legend(loc="lower left")
    return figure


def aircraft(options):
    """Reaction time, and the system with one escape, are flown on the first cases only."""
    escapes = list(load_profile(options.aircraft).recovery.escapes)
    keys = {"aircraft.model": options.aircraft, "vary": {"gcas.escapes": {"sweep": [escapes, escapes[:1]]}}}
    paired = rows_of(options, "standard_encounters", keys, range(options.first))
    for label, (_, arm) in zip((len(escapes), 1), paired.groupby("arm"), strict=True):
        error_m = (arm["lowest_point_error_m"] ** 2).mean() ** 0.5
        print_row(
            options.aircraft, label, *cells(arm), f"{error_m:.1f}", arm["stalled"].sum(), arm["overstressed"].sum()
        )
    rows = paired[paired["arm"] == 0]
    if options.cases > options.first:
        keys = {"aircraft.model": options.aircraft, "reaction_time": False}
        rows = pd.concat([rows, rows_of(options, "standard_encounters", keys, range(options.first, options.cases))])
    print_row(options.aircraft, "all cases", *cells(rows), rows["stalled"].sum(), rows["overstressed"].sum())
    print_failures(rows)
    return rows


if __name__ == "__main__":
    functions = (encounters, terrain_following, trade_off, aircraft)
    by_name = {function.__name__.replace("_", "-"): function for function in functions}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=by_name)
    parser.add_argument("--cases", type=int, default=300, help="on each terrain")
    parser.add_argument("--first", type=int, default=300, help="how many of those are flown in full")
    parser.add_argument("--hours", type=float, default=10)
    parser.add_argument("--terrain", nargs="+", default=["sierra"])
    parser.add_argument("--aircraft", default="c172p")
    parser.add_argument("--predictor", default="c-cla")
    parser.add_argument("--seed", type=int, default=7000)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--work", type=Path, default=Path("gcas-results/protection"))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    by_name[arguments.measure](arguments).to_parquet(arguments.work / f"{arguments.measure}.parquet")
